"""A fresh draw from the rung's fitted mixture, which can jump between modes."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.densities.mixture import Mixture
from runners.tempering.kernels.base import Kernel


@dataclass(frozen=True)
class Independence(Kernel):
    mixture: Mixture

    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        proposal = self.mixture.sample(z.shape[1], rng)
        return proposal, self.mixture.log_density(z) - self.mixture.log_density(proposal)

    def fitted(self, mixture: Mixture) -> "Independence":
        return Independence(mixture)
