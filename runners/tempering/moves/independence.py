"""A fresh draw from the rung's fitted mixture, which can jump between modes."""

import numpy as np

from runners.arrays import Array
from runners.tempering.walkers import Walkers


def independence(walkers: Walkers, rng: np.random.Generator) -> tuple[Array, Array]:
    mixture = walkers.mixture
    proposal = mixture.sample(walkers.z.shape[1], rng)
    return proposal, mixture.log_density(walkers.z) - mixture.log_density(proposal)
