"""How hard the sampler works."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from runners.errors import ModelError

SAMPLER_VERSION = "2"
"""Part of a run's identity. Raise it when the estimate changes, or the default of a setting."""

EARLIER_VERSIONS = ("1",)
"""Those whose runs stand in, with a warning, until they are run again. The newest comes first."""

_METHODS = {"default": "tempering", "paper": "paper"}
_STORAGE_ONLY = ("chain_megabytes",)


@dataclass(frozen=True)
class Settings:
    """The `[sampler]` table of a study.

    Attributes:
        precision: the standard error of ln Z to reach.
        max_calls: the budget of likelihood calls. A run that spends it first is untrusted.
        particles: the population that searches for modes. More find smaller ones.
        preset: "paper" is the fixed design of Cameron & Pettitt, §3.5.
        chain_megabytes: the stored draws are thinned to about this size at most.
    """

    precision: float = 0.02
    max_calls: int = 20_000_000
    particles: int = 1000
    preset: Literal["default", "paper"] = "default"
    chain_megabytes: float = 9.0

    def __post_init__(self) -> None:
        for name, low, high in (
            ("precision", 1e-4, 10),
            ("max_calls", 5000, 1e10),
            ("particles", 200, 100_000),
            ("chain_megabytes", 0.5, 1000),
        ):
            value = getattr(self, name)
            if not low <= value <= high:
                raise ModelError(f"{name} must be from {low:g} to {high:g}, not {value}.")
        if self.preset not in _METHODS:
            raise ModelError(f'preset must be "default" or "paper", not {self.preset!r}.')

    @property
    def method(self) -> str:
        return _METHODS[self.preset]


def decisive(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that make an estimate differ from the default one.

    Only these identify a run, so that a new setting orphans none that is stored.
    """
    defaults = asdict(Settings())
    return {
        name: value
        for name, value in settings.items()
        if name not in _STORAGE_ONLY and value != defaults.get(name)
    }
