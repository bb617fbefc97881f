"""A normal hierarchy of 200 parameters, on simulated data, whose evidence is one integral."""

import numpy as np
from scipy import integrate, stats

from benchmarks.known import Known
from benchmarks.parts import log_normal, numbered, stacked
from runners import Distribution, Model
from runners.arrays import Array

GROUPS = 198


def simulated() -> tuple[Array, Array]:
    """Each group's measurement, and its error."""
    rng = np.random.default_rng(200)
    errors = rng.uniform(0.3, 1.5, GROUPS)
    return rng.normal(rng.normal(1, 1.2, GROUPS), errors), errors


def model() -> Model:
    y, errors = simulated()
    groups = numbered("theta", GROUPS, lambda p: Distribution(stats.norm, p["mu"], p["tau"]))
    return Model(
        {"mu": stats.norm(0, 5), "tau": stats.halfnorm(0, 2)} | groups,
        lambda p: log_normal(y, stacked(p, "theta", GROUPS), errors).sum(axis=1),
        observed=y,
    )


def _log_z() -> float:
    y, errors = simulated()
    tau = np.linspace(0, 4, 2001)
    variances = errors**2 + tau[:, None] ** 2
    precision, pull = (1 / variances).sum(axis=1) + 1 / 25, (y / variances).sum(axis=1)
    heights = log_normal(y, 0, variances**0.5).sum(axis=1) + stats.halfnorm(0, 2).logpdf(tau)
    heights += pull**2 / precision / 2 - np.log(25 * precision) / 2
    return float(heights.max() + np.log(integrate.simpson(np.exp(heights - heights.max()), x=tau)))


HIERARCHY = Known(model, _log_z())
