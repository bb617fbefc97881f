"""A Crank–Nicolson step within the nearby component of the rung's mixture.

The component and the t distribution's scale are drawn given the walker's place, so the
proposal is reversible with respect to the whole mixture (Tran, Pitt & Kohn 2016).
"""

import numpy as np

from runners.arrays import Array, log_sum_exp
from runners.tempering.mixture import choose
from runners.tempering.walkers import Walkers


def local(walkers: Walkers, rng: np.random.Generator) -> tuple[Array, Array]:
    mixture, shape = walkers.mixture, walkers.log_likelihood.shape
    u, log_jacobian = mixture.warp.straighten(walkers.z)
    distances = mixture.distances(u)
    terms = mixture.log_terms(distances)
    components = choose(terms, shape, rng)
    distance = np.take_along_axis(distances, components[:, None], axis=1)[:, 0]
    variance = (mixture.freedom + distance) / rng.chisquare(
        mixture.freedom + mixture.dimension, shape
    )
    # A spread of sizes frees the walkers that the mixture fits badly.
    size = np.minimum(walkers.step_sizes[:, None] * np.exp(0.7 * rng.standard_normal(shape)), 1)
    centres = mixture.centres(components)
    proposal = mixture.warp.bend(
        centres
        + np.sqrt(1 - size**2)[..., None] * (u - centres)
        + (size * np.sqrt(variance))[..., None] * mixture.noise(components, rng)
    )
    return proposal, log_sum_exp(terms, axis=1) + log_jacobian - mixture.log_density(proposal)
