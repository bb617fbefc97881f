"""The laws between flux F and sunspot number R. B is the flux of a spotless Sun."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # Its `stats` loads on first use.

from runners.arrays import Array
from runners.errors import ModelError
from runners.priors import Distribution, Prior
from runners.problems.hyperparameters import Hyperparameters, number

UNITS = {"flux": "sfu", "sunspots": "sunspot number"}


@dataclass(frozen=True)
class Law:
    """A polynomial or a power law, with uniform priors that default to `ranges`."""

    explains: str
    ranges: Mapping[str, tuple[float, float]]

    @property
    def given(self) -> str:
        return "sunspots" if self.explains == "flux" else "flux"

    def priors(self, x: Array, prior: Hyperparameters) -> dict[str, Prior]:
        # A power of F − B needs B below every flux.
        ceilings = {"B": float(x.min())} if self.given == "flux" and "p" in self.ranges else {}
        priors: dict[str, Prior] = {}
        for name, (low, high) in self.ranges.items():
            low = number(prior, f"{name}_min", low)
            high = number(prior, f"{name}_max", ceilings.get(name, high))
            high = min(high, ceilings.get(name, high))
            if low >= high:
                limit = f" (B stays below the least flux, {x.min():g})" if name in ceilings else ""
                raise ModelError(
                    f"The prior of {name} runs from {low:g} to {high:g}{limit}: "
                    f"set {name}_min below {name}_max."
                )
            priors[name] = Distribution(scipy.stats.uniform, low, high - low)
        return priors

    def predict(self, x: Array, p: Mapping[str, Any]) -> Array:
        """The explained variable at x. Parameters are numbers, or have shape (draws, 1)."""
        if self.explains == "sunspots":
            return _rise(x - p["B"], p)
        flux = _rise(x, p)
        flux += p["B"]
        return flux


def _rise(x: Array, p: Mapping[str, Any]) -> Array:
    if "p" in p:
        # Twice as quick as a power, and in an F law the logarithm is shared by all draws.
        rise = p["p"] * np.log(np.maximum(x, 1e-300))
        np.exp(rise, out=rise)
        rise *= p["a"]
        return rise
    highest, *others = (p[name] for name in "dca" if name in p)
    rise = highest * x
    for coefficient in others:
        rise += coefficient
        rise *= x
    return rise


_BACKGROUND, _EXPONENT = (50.0, 80.0), (0.5, 1.5)
_CUBIC = {"c": (-0.01, 0.01), "d": (-5e-5, 5e-5)}
LAWS = {
    "F1": Law("flux", {"B": _BACKGROUND, "a": (0, 2), "c": (-0.005, 0.005)}),
    "F2": Law("flux", {"B": _BACKGROUND, "a": (0, 2), "p": _EXPONENT}),
    "F3": Law("flux", {"B": _BACKGROUND, "a": (0, 2), **_CUBIC}),
    "R1": Law("sunspots", {"B": _BACKGROUND, "a": (0, 4), "c": (-0.005, 0.005)}),
    "R2": Law("sunspots", {"B": _BACKGROUND, "a": (0, 5), "p": _EXPONENT}),
    "R3": Law("sunspots", {"B": _BACKGROUND, "a": (0, 4), **_CUBIC}),
}
