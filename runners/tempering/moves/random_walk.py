"""A random walk with a diagonal covariance in proportion to the prior's."""

import numpy as np

from runners.arrays import Array
from runners.tempering.walkers import Walkers


def random_walk(walkers: Walkers, rng: np.random.Generator) -> tuple[Array, Array]:
    steps = walkers.step_sizes[:, None, None] * rng.standard_normal(walkers.z.shape)
    return walkers.z + steps, np.zeros(walkers.log_likelihood.shape)
