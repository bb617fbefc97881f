"""Bridge sampling (Meng & Wong 1996), which is RLR over two rungs: a chain and a reference."""

import numpy as np
from scipy.optimize import brentq

from runners.arrays import Array, log_sum_exp
from runners.evidence import rlr
from runners.evidence.estimators import Replicated

_BRACKET = 50.0  # Beyond every ln ratio, where the shares are 0 or 1 to rounding


def bridge(own: Array, given: Array, weights: Array, blocks: Array, odds: float) -> Replicated:
    """ln Z from ln (prior × L / reference) at two sets of draws.

    Args:
        own: at the reference's independent draws.
        given: at the chain's draws, whose `weights` sum to 1.
        blocks: the stretch of the chain that each is in. Stretches are taken to be independent.
        odds: how many draws the chain counts as, for each of the reference's. With 0 this is
            importance sampling.
    """
    if not odds:
        log_z = log_sum_exp(own) - np.log(len(own))
        influence = (np.exp(own - log_z) - 1) / len(own)
        return Replicated(log_z, np.append(influence, np.zeros(blocks.max() + 1)))
    ratios = np.append(own, given)
    densities, counts = np.array([ratios, np.zeros(len(ratios))]), np.array([odds, 1])

    def strays(log_z: float) -> tuple[Array, Array]:
        """For each draw of either rung, the chance that the other made it."""
        shares = rlr.lose_labels(densities, counts, np.array([log_z, 0])).shares
        return shares[0, : len(own)], shares[1, len(own) :]

    def excess(log_z: float) -> float:
        ours, theirs = strays(log_z)
        return float(np.log(ours.mean() / odds) - np.log(weights @ theirs))

    finite = ratios[np.isfinite(ratios)]
    log_z = brentq(excess, finite.min() - _BRACKET, finite.max() + _BRACKET, xtol=1e-8, maxiter=500)
    ours, theirs = strays(log_z)
    slope = np.mean(ours * (1 - ours)) / odds + weights @ (theirs * (1 - theirs))
    influence = np.append(
        (ours - ours.mean()) / (odds * len(own)),
        np.bincount(blocks, weights * (weights @ theirs - theirs)),
    )
    return Replicated(np.array(log_z), influence / max(slope, 1e-100))
