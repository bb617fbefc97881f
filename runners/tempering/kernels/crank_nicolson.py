"""A Crank–Nicolson step within the nearby component of the rung's mixture.

The component and the t distribution's scale are drawn given the walker's place, so the
proposal is reversible with respect to the whole mixture (Tran, Pitt & Kohn 2016).
"""

from dataclasses import dataclass, replace

import numpy as np

from runners.arrays import Array, log_sum_exp
from runners.densities.mixture import Mixture, choose
from runners.tempering.kernels.base import Kernel

_ACCEPTANCE = 0.3


@dataclass(frozen=True)
class CrankNicolson(Kernel):
    """`step_sizes`, (K,), run from 0 to 1, at which the step forgets where it started."""

    mixture: Mixture
    step_sizes: Array

    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        mixture, shape = self.mixture, z.shape[:2]
        placement = mixture.place(z)
        components = choose(placement.log_terms, shape, rng)
        distance = np.take_along_axis(placement.distances, components[:, None], axis=1)[:, 0]
        variance = (mixture.freedom + distance) / rng.chisquare(
            mixture.freedom + mixture.dimension, shape
        )
        # A spread of sizes frees the walkers that the mixture fits badly.
        size = np.minimum(self.step_sizes[:, None] * np.exp(0.7 * rng.standard_normal(shape)), 1)
        centres = mixture.centres(components)
        proposal = mixture.outside(
            centres
            + np.sqrt(1 - size**2)[..., None] * (mixture.within(placement, components) - centres)
            + (size * np.sqrt(variance))[..., None] * mixture.noise(components, rng),
            components,
            rng,
        )
        return proposal, log_sum_exp(placement.log_terms, axis=1) - mixture.log_density(proposal)

    def fitted(self, mixture: Mixture) -> "CrankNicolson":
        step_sizes = np.full(len(mixture.means), self.step_sizes[-1])
        return CrankNicolson(replace(mixture, defensive=None), step_sizes)

    def after(self, accepted: Array, adapt: bool) -> "CrankNicolson":
        if not adapt:
            return self
        factors = np.exp(2 * (accepted.mean(axis=1) - _ACCEPTANCE))
        return replace(self, step_sizes=np.minimum(self.step_sizes * factors, 1))
