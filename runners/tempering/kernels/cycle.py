"""Several kernels, taken in turn."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.densities.mixture import Mixture
from runners.tempering.kernels.base import Kernel


@dataclass(frozen=True)
class Cycle(Kernel):
    kernels: list[Kernel]

    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        return self.kernels[0].propose(z, rng)

    def fitted(self, mixture: Mixture) -> "Cycle":
        return Cycle([kernel.fitted(mixture) for kernel in self.kernels])

    def after(self, accepted: Array, adapt: bool) -> "Cycle":
        return Cycle([*self.kernels[1:], self.kernels[0].after(accepted, adapt)])
