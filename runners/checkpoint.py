"""A run between two steps, as plain arrays and JSON. Nothing is pickled."""

import io
import json
import sys
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from runners.arrays import Array
from runners.errors import ModelError
from runners.evaluator import Evaluator
from runners.model import Model
from runners.run import Run
from runners.settings import Settings

FORMAT = 2
"""Raise it when a saved field changes. A run with a checkpoint of another format starts again."""


@dataclass(frozen=True)
class Checkpoint:
    """`outline` is JSON in which numbers stand for the `arrays`."""

    outline: str
    arrays: list[Array]

    @classmethod
    def of(cls, run: Run, state: Any) -> "Checkpoint":
        """`state` is the method's own."""
        arrays: dict[int, tuple[int, Array]] = {}
        saved = {
            "charts": run.evaluator.charts,
            "journal": run.evaluator.journal,
            "log_prior_mass": run.log_prior_mass,
            "rushed": run.rushed,
            "state": state,
        }
        outline = {
            "format": FORMAT,
            "calls": run.evaluator.calls,
            "generator": run.rng.bit_generator.state,
            "saved": _flatten(saved, arrays),
        }
        return cls(json.dumps(outline), [array for _, array in arrays.values()])

    def resume(self, model: Model, settings: Settings) -> tuple[Run, Any]:
        outline = json.loads(self.outline)
        rng, saved = np.random.default_rng(), _rebuild(outline["saved"], self.arrays)
        rng.bit_generator.state = outline["generator"]
        evaluator = Evaluator(model, saved["charts"], outline["calls"], saved["journal"])
        return Run(evaluator, settings, rng, saved["log_prior_mass"], saved["rushed"]), saved[
            "state"
        ]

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
            text = outline.tobytes().decode()
            version = json.loads(text).get("format")
        except (zipfile.BadZipFile, ValueError, KeyError, EOFError, OSError) as error:
            raise ModelError(f"The checkpoint is damaged: {error}") from error
        if version != FORMAT:
            raise ModelError("The checkpoint was written by another version of the sampler.")
        return cls(text, arrays)


def _flatten(value: Any, arrays: dict[int, tuple[int, Array]]) -> Any:
    if isinstance(value, np.ndarray):  # One that several parts share is saved once.
        return {"array": arrays.setdefault(id(value), (len(arrays), value))[0]}
    if is_dataclass(value):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        kind = type(value)
        return {"module": kind.__module__, "class": kind.__name__, **_flatten(members, arrays)}
    if isinstance(value, dict):
        return {"items": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list):
        return [_flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(outline: Any, arrays: list[Array]) -> Any:
    match outline:
        case {"array": index}:
            return arrays[index].copy(order="K")
        case {"module": module, "class": name, "items": items}:
            # Only this package's own records can be named, and nothing is imported.
            kind = getattr(sys.modules.get(module), name, None)
            if not (is_dataclass(kind) and kind.__module__.startswith("runners.")):
                raise ModelError(f"The checkpoint is damaged: it names {module}.{name}.")
            return kind(**_rebuild({"items": items}, arrays))  # type: ignore[operator]
        case {"items": items}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case list():
            return [_rebuild(item, arrays) for item in outline]
    return outline
