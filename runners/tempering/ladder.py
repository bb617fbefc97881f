"""Choosing inverse temperatures."""

from collections.abc import Callable

import numpy as np

from runners.arrays import Array, effective_size, normalised

REJECTION = 0.5  # Of swaps; it gives the most round trips for each call (Syed et al. 2022).
# Swaps can go well within one mode while another, which the hotter rung never sees, is cut off.
_MOST_VARIANCE = 10.0
_IDLE = 0.05  # A rung that rejects fewer swaps with the prior is the prior over again.
_LOWEST_LOG_BETA = -740.0


def next_beta(beta: float, log_likelihood: Array, kept: float = 0.5) -> float:
    """The β at which draws made at `beta` keep that share of their effective size."""
    finite = log_likelihood[np.isfinite(log_likelihood)]
    finite = finite - finite.max()

    def too_far(increase: float) -> bool:
        return effective_size(np.exp(increase * finite)) < kept * len(finite)

    return beta + bisect(too_far, 1 - beta) if too_far(1 - beta) else 1.0


def equal_rejection(log_likelihood: Array, log_weight: Array, most: int) -> Array:
    """At most `most` βs from 0 to 1, with about the same swap rate between all neighbours.

    The rates are predicted from pooled draws, whose `log_weight` makes them the prior's.
    """
    order = np.argsort(log_likelihood)[np.isneginf(log_likelihood).sum() :]
    log_likelihood, log_weight = log_likelihood[order] - log_likelihood.max(), log_weight[order]

    def weights(beta: float) -> Array:
        return normalised(log_weight + beta * log_likelihood)

    def gap(hot_beta: float, cold: Array) -> tuple[float, float]:
        """The rejection rate of swaps, and the variance of the weights that step hot to cold."""
        hot = weights(hot_beta)
        # A swap is accepted with twice the chance that the hotter state fits better.
        return 1 - 2 * hot @ (np.cumsum(cold) - cold / 2), (cold**2 / hot.clip(min=1e-200)).sum()

    def descend(goal: float) -> tuple[list[float], float]:
        betas = [1.0]
        while True:
            cold = weights(betas[-1])

            def near(beta: float, cold: Array = cold) -> bool:
                rejection, variance = gap(beta, cold)
                return rejection <= goal and variance <= _MOST_VARIANCE

            if near(0) or len(betas) == most - 1:
                return [*betas, 0.0], gap(0, cold)[0]
            betas.append(bisect(near, betas[-1]))

    betas, last = descend(REJECTION)
    gaps = len(betas) - 1
    # Spread the last gap's slack, or its excess, over all of them.
    betas, last = descend(min(1.004 * ((gaps - 1) * REJECTION + last) / gaps + 1e-9, 0.95))
    if last < _IDLE and len(betas) > 2:
        del betas[-2]
    return np.array(betas[::-1])


def bisect(above: Callable[[float], bool], highest: float) -> float:
    """Where `above` turns true between 0 and `highest`, to 0.1%; it may lie at any scale."""
    high, width = np.log(highest), 2.0
    while high - width > _LOWEST_LOG_BETA and above(np.exp(high - width)):
        high, width = high - width, 2 * width
    low = max(high - width, _LOWEST_LOG_BETA)
    while high - low > 0.001:
        middle = (low + high) / 2
        low, high = (low, middle) if above(np.exp(middle)) else (middle, high)
    return float(np.exp(low))
