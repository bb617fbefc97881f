"""What an evidence is the evidence of, and the keys that identify it and its runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from runners.settings import BRIDGE, PRESETS, Method, decisive
from tracker.hashing import by_value, digest
from tracker.inputs.records import Input

NOT_STORED = -1
BRIDGED = "bridged"
"""A key of the `probe` of a model whose prior has only a density."""


@dataclass(frozen=True)
class Configuration:
    """Data, model and prior, with all else that the model reads.

    Attributes:
        key: the hash of the data, `model_hash`, the two names, and those hyperparameters that the
            model reads and the study changes.
        model_hash: that of the code which can affect this model.
        hyperparameters: those that the model reads, at their effective values.
        probe, observed: the JSON of a `Probe` and an `Observed`; None without a model to ask.
        variant: counts the models that share a key, yet differ in their inputs or at a probe.
    """

    key: str
    problem: str
    model_hash: str
    hypothesis: str
    error_model: str
    hyperparameters: dict[str, Any]
    probe: dict[str, Any] | None
    observed: dict[str, Any] | None
    dataset_identity: str
    rows: int
    simulated: bool
    credit: str
    inputs: frozenset[Input] = frozenset()
    id: int = NOT_STORED
    variant: int = 0

    @property
    def behaviour(self) -> str:
        """Equal for two models that act alike, on one machine."""
        return digest(self.probe, {**(self.observed or {}), "assumed": ""})

    def method(self, settings: Mapping[str, Any]) -> Method:
        """A probabilistic program is always bridged, from its own draws."""
        return BRIDGE if self.probe and BRIDGED in self.probe else PRESETS[settings["preset"]]

    def run_key(self, settings: Mapping[str, Any], seed: int | None) -> str:
        """The identity of one of its runs by the present version of their method."""
        method = self.method(settings)
        return digest(self.key, method.name, method.version, by_value(decisive(settings)), seed)


def configuration_key(
    dataset: str, model_hash: str, hypothesis: str, error_model: str, changed: Mapping[str, Any]
) -> str:
    """Defaults are left out: the code's hash covers them, and they may be computed floats."""
    return digest(dataset, model_hash, hypothesis, error_model, by_value(dict(changed)))
