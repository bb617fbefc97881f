"""The walkers of every rung, and one Metropolis–Hastings step of them all."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array, log_power, log_standard_normal
from runners.evaluator import Evaluator
from runners.tempering.kernels import Kernel


@dataclass
class Walkers:
    """W walkers on each of K rungs. Each column is a replica, which never meets another.

    Attributes:
        betas: (K,).
        z: (K, W, d).
        log_likelihood: (K, W).
    """

    betas: Array
    z: Array
    log_likelihood: Array


def metropolis(
    walkers: Walkers, kernel: Kernel, evaluator: Evaluator, rng: np.random.Generator
) -> Array:
    """Move every walker, in place, and return which ones moved, (K, W)."""
    with np.errstate(invalid="ignore"):  # A void proposal has a ratio of NaN, and is refused.
        proposal, log_hastings = kernel.propose(walkers.z, rng)
        prior = walkers.betas == 0  # This rung needs no chain: it is drawn afresh.
        proposal[prior] = rng.standard_normal(proposal[prior].shape)
        log_likelihood = evaluator.log_likelihood(proposal)
        log_ratio = (
            log_power(walkers.betas[:, None], log_likelihood - walkers.log_likelihood)
            + log_standard_normal(proposal)
            - log_standard_normal(walkers.z)
            + log_hastings
        )
    accepted = (log_ratio > -rng.standard_exponential(log_ratio.shape)) | prior[:, None]
    walkers.z[accepted] = proposal[accepted]
    walkers.log_likelihood[accepted] = log_likelihood[accepted]
    return accepted
