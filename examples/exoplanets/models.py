"""0 to 3 planets, with the challenge's priors. Nothing says that planets are interchangeable.

Hyperparameters:
    narrow: true bounds each period to the range that the challenge gives for it.
    ordered: true requires P1 < P2 < P3. Under the broad priors this leaves Z as it is.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from runners import Model, ModelError, Periodic
from runners.arrays import Array, Parameters
from tracker import Problem

from .challenge import load, narrow_ranges
from .likelihood import likelihood

HYPOTHESES = ["0-planets", "1-planet", "2-planets", "3-planets"]
BROAD_RANGE = (1.25, 1e4)
UNITS = {"P": "day", "K": "m/s", "omega": "rad", "M": "rad"}


def build(
    data: pd.DataFrame | None, hypothesis: str, error_model: str, prior: Mapping[str, Any]
) -> Model:
    if data is None:
        raise ModelError('The study needs a [dataset], such as name = "eprv3" with number = 1.')
    t, y, sigma = (data[name].to_numpy() for name in ("time", "velocity", "sigma"))
    planets = HYPOTHESES.index(hypothesis)
    narrow = planets > 0 and _switch(prior, "narrow")
    ordered = planets > 1 and _switch(prior, "ordered")
    ranges = narrow_ranges(data, planets) if narrow else [BROAD_RANGE] * planets

    priors = {"C": stats.uniform(-1000, 2000), "J": _modified_jeffreys(99)}
    units = {"C": "m/s", "J": "m/s"}
    for k, (shortest, longest) in enumerate(sorted(ranges) if ordered else ranges, 1):
        priors[f"P{k}"] = stats.loguniform(shortest, longest)
        priors[f"K{k}"] = _modified_jeffreys(999)
        priors[f"e{k}"] = _rayleigh_below_one(0.2)
        priors[f"omega{k}"] = Periodic()
        priors[f"M{k}"] = Periodic()
        units |= {f"{name}{k}": unit for name, unit in UNITS.items()}

    def in_order(p: Parameters) -> Array:
        return np.all([p[f"P{k}"] < p[f"P{k + 1}"] for k in range(1, planets)], axis=0)

    return Model(
        priors,
        likelihood(t, y, sigma, planets),
        observed=y,
        unit="m/s",
        constraint=in_order if ordered else None,
        units=units,
    )


def _modified_jeffreys(largest: float) -> Any:
    """p(x) ∝ 1 / (1 + x), from 0."""
    return stats.loguniform(1, 1 + largest, loc=-1)


def _rayleigh_below_one(sigma: float) -> Any:
    """Rayleigh's distribution is Weibull's of shape 2, which SciPy can truncate."""
    scale = sigma * np.sqrt(2)
    return stats.truncweibull_min(2, 0, 1 / scale, scale=scale)


def _switch(prior: Mapping[str, Any], name: str) -> bool:
    value = prior.get(name, False)
    if not isinstance(value, bool):
        raise ModelError(f"{name} must be true or false, not {value!r}.")
    return value


PROBLEM = Problem(build, hypotheses=HYPOTHESES, datasets={"eprv3": load})
