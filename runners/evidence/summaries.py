"""Marginal summaries of the posterior."""

from collections.abc import Mapping

import numpy as np

from runners.arrays import effective_size, normalised
from runners.evidence.convergence import bulk_effective_size, r_hat
from runners.model import Model
from runners.priors import Direction
from runners.result import ParameterSummary
from runners.samples import Chain

_LEVELS = np.array([0.025, 0.158655, 0.5, 0.841345, 0.975])


def summarise(
    model: Model, chain: Chain, best_fit: Mapping[str, float], mode: Mapping[str, float]
) -> list[ParameterSummary]:
    """An angle is unwrapped about its circular mean, so its interval may pass its bounds."""
    weights = normalised(chain.pool.log_weight)
    held = weights > 1e-12
    weights = weights[held]
    periods = {factor.names[0]: prior.period for factor, prior in model.prior.angular()}
    units = {
        n: "deg" for f, p in model.prior.angular() if isinstance(p, Direction) for n in f.names
    }
    summaries = []
    for name, trace in chain.posterior.items():
        values = chain.pool.parameters[name][held]
        if period := periods.get(name):
            angle = np.angle(weights @ np.exp(2j * np.pi * values / period)) * period / (2 * np.pi)
            centre = angle + period * np.round((weights @ values - angle) / period)
            values = centre + (values - centre + period / 2) % period - period / 2
        mean = float(weights @ values)
        order = np.argsort(values)
        ranks = np.searchsorted(np.cumsum(weights[order]), _LEVELS).clip(max=len(order) - 1)
        low, lower, median, upper, high = values[order[ranks]].astype(float).tolist()
        summaries.append(
            ParameterSummary(
                name,
                model.units.get(name, units.get(name, "")),
                mean,
                float(np.sqrt(weights @ (values - mean) ** 2)),
                low,
                lower,
                median,
                upper,
                high,
                r_hat=r_hat(trace) if chain.ladder else None,
                ess=bulk_effective_size(trace) if chain.ladder else effective_size(weights),
                max_likelihood=float(best_fit[name]) if name in best_fit else None,
                mode=float(mode[name]) if name in mode else None,
            )
        )
    return summaries
