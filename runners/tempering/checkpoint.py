"""A run between two stages, as plain arrays and JSON. Nothing is pickled."""

import io
import json
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from runners.arrays import Array
from runners.errors import ModelError
from runners.evidence.draws import Draws
from runners.evidence.estimators import Replicated
from runners.model import Model
from runners.settings import Settings
from runners.target import Target
from runners.tempering.mixture import Mixture
from runners.tempering.run import Run
from runners.tempering.state import Design, State
from runners.tempering.swaps import Traffic
from runners.tempering.walkers import Walkers
from runners.tempering.warp import Warp

_CLASSES = {
    c.__name__: c for c in (Design, Draws, Mixture, Replicated, State, Traffic, Walkers, Warp)
}


@dataclass(frozen=True)
class Checkpoint:
    """`outline` is JSON in which numbers stand for the `arrays`."""

    outline: str
    arrays: list[Array]

    @classmethod
    def of(cls, run: Run) -> "Checkpoint":
        arrays: list[Array] = []
        outline = {
            "calls": run.target.calls,
            "generator": run.rng.bit_generator.state,
            "centres": _flatten(run.target.centres, arrays),
            "state": _flatten(run.state, arrays),
        }
        return cls(json.dumps(outline), arrays)

    def resume(self, model: Model, settings: Settings) -> Run:
        outline = json.loads(self.outline)
        rng = np.random.default_rng()
        rng.bit_generator.state = outline["generator"]
        target = Target(model, _rebuild(outline["centres"], self.arrays), outline["calls"])
        return Run(target, settings, rng, _rebuild(outline["state"], self.arrays))

    @property
    def likelihood_calls(self) -> int:
        return int(json.loads(self.outline)["calls"])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, np.frombuffer(self.outline.encode(), np.uint8), *self.arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Checkpoint":
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                outline, *arrays = (archive[f"arr_{i}"] for i in range(len(archive.files)))
            return cls(outline.tobytes().decode(), arrays)
        except (zipfile.BadZipFile, ValueError, KeyError, EOFError, OSError) as error:
            raise ModelError(f"The checkpoint is damaged: {error}") from error


def _flatten(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if is_dataclass(value):
        members = [_flatten(getattr(value, field.name), arrays) for field in fields(value)]
        return {"class": type(value).__name__, "fields": members}
    if isinstance(value, dict):
        return {"items": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list):
        return [_flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(outline: Any, arrays: list[Array]) -> Any:
    match outline:
        case {"array": index}:
            return arrays[index].copy(order="K")
        case {"class": name, "fields": members}:
            return _CLASSES[name](*_rebuild(members, arrays))
        case {"items": items}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case list():
            return [_rebuild(item, arrays) for item in outline]
    return outline
