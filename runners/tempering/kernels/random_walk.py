"""A random walk with a diagonal covariance in proportion to the prior's."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.tempering.kernels.base import Kernel

_ACCEPTANCE = 0.4
_LONGEST = 2.5  # The best step for the prior itself, in one dimension


@dataclass(frozen=True)
class RandomWalk(Kernel):
    """`step_sizes`, (K,), adapt ever more slowly over the `adaptations` so far."""

    step_sizes: Array
    adaptations: int = 0

    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        steps = self.step_sizes[:, None, None] * rng.standard_normal(z.shape)
        return z + steps, np.zeros(z.shape[:2])

    def after(self, accepted: Array, adapt: bool) -> "RandomWalk":
        if not adapt:
            return self
        factors = np.exp((accepted.mean(axis=1) - _ACCEPTANCE) / np.sqrt(10 + self.adaptations))
        return RandomWalk(np.minimum(self.step_sizes * factors, _LONGEST), self.adaptations + 1)
