"""Marginal summaries of the posterior."""

from collections.abc import Mapping

import numpy as np

from runners.arrays import Array, effective_size, normalised
from runners.evidence.convergence import bulk_effective_size, r_hat
from runners.model import Model
from runners.priors import Direction
from runners.result import ParameterSummary
from runners.samples import Chain

NO_WEIGHT = 1e-12  # Of the posterior. Such draws, from hot rungs, may lie where a model fails.
_LEVELS = np.array([0.025, 0.158655, 0.5, 0.841345, 0.975])


def summarise(
    model: Model | None, chain: Chain, best_fit: Mapping[str, float], mode: Mapping[str, float]
) -> list[ParameterSummary]:
    """An angle is unwrapped about its circular mean, so its values may pass its bounds.

    Draws at which a derived parameter has no value are left out of its summary.
    """
    shares = normalised(chain.pool.log_weight)
    angular = model.prior.angular() if model else []
    periods = {factor.names[0]: prior.period for factor, prior in angular}
    units = {n: "deg" for f, p in angular if isinstance(p, Direction) for n in f.names}
    units |= model.units if model else {}
    summaries = []
    for name, trace in chain.posterior.items():
        values, unit = chain.pool.parameters[name], units.get(name, "")
        held = (shares > NO_WEIGHT) & ~np.isnan(values)
        values, weights = values[held], shares[held] / shares[held].sum()
        maxima = np.array([best_fit.get(name, np.nan), mode.get(name, np.nan)], dtype=float)
        if period := periods.get(name):
            angle = np.angle(weights @ np.exp(2j * np.pi * values / period)) * period / (2 * np.pi)
            centre = angle + period * np.round((weights @ values - angle) / period)
            values, maxima = (
                x - period * np.round((x - centre) / period) for x in (values, maxima)
            )
        varies = len(values) and np.ptp(values) > 0
        r = r_hat(trace) if varies and chain.ladder else None
        size = bulk_effective_size(trace) if r else effective_size(weights) if varies else None
        best, top = (None if np.isnan(x) else x for x in maxima.tolist())
        mean, sd, low, lower, median, upper, high = _moments(values, weights)
        summaries.append(
            ParameterSummary(
                name, unit, mean, sd, low, lower, median, upper, high, r, size, best, top
            )
        )
    return summaries


def _moments(values: Array, weights: Array) -> list[float]:
    """The mean, the standard deviation and the quantiles."""
    if not len(values):
        return [np.nan] * (2 + len(_LEVELS))
    order = np.argsort(values)
    ranks = np.searchsorted(np.cumsum(weights[order]), _LEVELS).clip(max=len(order) - 1)
    mean = float(np.clip(weights @ values, values.min(), values.max()))
    sd = float(np.sqrt(weights @ (values - mean) ** 2))
    return [mean, sd, *values[order[ranks]].astype(float).tolist()]
