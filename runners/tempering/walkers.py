"""The walkers of every rung, and one Metropolis–Hastings step of them all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.target import Target, log_standard_normal, temper
from runners.tempering.mixture import Mixture


@dataclass
class Walkers:
    """W walkers on each of K rungs. Each column is a replica, which never meets another.

    Attributes:
        betas: (K,).
        z: (K, W, d).
        log_likelihood: (K, W).
        mixture: each rung's fitted proposal.
        step_sizes: (K,), for local moves.
    """

    betas: Array
    z: Array
    log_likelihood: Array
    mixture: Mixture
    step_sizes: Array


Move = Callable[[Walkers, np.random.Generator], tuple[Array, Array]]
"""Gives proposals (K, W, d), and ln q(current | proposal) − ln q(proposal | current), (K, W)."""


def step(walkers: Walkers, move: Move, target: Target, rng: np.random.Generator) -> Array:
    """Move every walker, in place, and return which ones moved, (K, W)."""
    proposal, log_hastings = move(walkers, rng)
    prior = walkers.betas == 0  # This rung needs no chain: it is drawn afresh.
    proposal[prior] = rng.standard_normal(proposal[prior].shape)
    log_likelihood = target.log_likelihood(proposal)
    with np.errstate(invalid="ignore"):
        log_ratio = (
            temper(walkers.betas[:, None], log_likelihood - walkers.log_likelihood)
            + log_standard_normal(proposal)
            - log_standard_normal(walkers.z)
            + log_hastings
        )
    accepted = (log_ratio > -rng.standard_exponential(log_ratio.shape)) | prior[:, None]
    walkers.z[accepted] = proposal[accepted]
    walkers.log_likelihood[accepted] = log_likelihood[accepted]
    return accepted


def tune(walkers: Walkers, accepted: Array, goal: float, gain: float, largest: float) -> None:
    """Scale each rung's step size towards the acceptance rate `goal`. For warm-up only."""
    factors = np.exp(gain * (accepted.mean(axis=1) - goal))
    walkers.step_sizes = np.minimum(walkers.step_sizes * factors, largest)
