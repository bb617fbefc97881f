"""Every point that the run has evaluated, for any purpose, held against its estimate."""

import numpy as np

from runners.arrays import Array, log_standard_normal
from runners.densities.mixture import Mixture
from runners.evaluator import Evaluator
from runners.evaluator.visited import Visited

NEGLECTED = np.log(10)
"""The ln ratio of posterior to mixture above which the mixture does not explain a point."""

_KEPT = 2000
_STARTS = 6
_FEW = 24
_MOST_MEGABYTES = 16


def audit(
    visited: Visited, mixture: Mixture, log_z: float, highest_peak: float
) -> tuple[Array, Array]:
    """The points that `mixture` explains worst, and any above every peak, with their heights."""
    z, log_likelihood, excess = _hold(visited, mixture, log_z)
    heights = log_likelihood + log_standard_normal(z)
    chosen = np.zeros(len(z), dtype=bool)
    if len(z):
        chosen[heights.argmax()] = heights.max() > highest_peak + 1
    # Points that crowd together are one place, and would hide the next.
    u = mixture.folding.fold(z)
    waiting, spread = excess > NEGLECTED, u.std(axis=0) if len(z) else 0
    while waiting.any() and chosen.sum() < _STARTS:
        worst = waiting.argmax()
        chosen[worst] = True
        waiting &= (np.abs(u - u[worst]) > 0.5 * spread).any(axis=1)
    # What is not followed up now is held against the next estimate.
    visited.add(z[waiting], log_likelihood[waiting])
    return z[chosen], heights[chosen]


def condense(evaluator: Evaluator, mixture: Mixture, log_z: float) -> None:
    """Bound the memory of the visited points, by holding them against the estimate so far."""
    if (visited := evaluator.visited) and visited.megabytes > _MOST_MEGABYTES:
        visited.add(*_hold(visited, mixture, log_z)[:2])


def _hold(visited: Visited, mixture: Mixture, log_z: float) -> tuple[Array, Array, Array]:
    """Take all the points. Give the least explained, worst first, their ln L and ln ratio.

    The ratio is to the mixture plus the prior, which is drawn from as well. So no point whose
    likelihood is below Z can exceed 1.
    """
    z, log_likelihood = visited.take()
    z, log_likelihood = z[log_likelihood > log_z], log_likelihood[log_likelihood > log_z]
    log_prior = log_standard_normal(z)
    excess, doubtful = np.zeros(len(z)), np.ones(len(z), dtype=bool)
    # A few components explain most points, and spare them the rest.
    for density in [mixture.heaviest(_FEW), mixture] if mixture.size > 2 * _FEW else [mixture]:
        log_ratios = density.log_density(z[None, doubtful])[0] - log_prior[doubtful]
        excess[doubtful] = log_likelihood[doubtful] - log_z - np.logaddexp(log_ratios, 0)
        doubtful = excess > NEGLECTED - 1
    order = np.argsort(-excess)[:_KEPT]
    if len(z) and (top := (log_likelihood + log_prior).argmax()) not in order:
        order = np.append(order, top)
    return z[order], log_likelihood[order], excess[order]
