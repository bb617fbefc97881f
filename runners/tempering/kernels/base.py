"""What tempering asks of a kernel."""

from abc import ABC, abstractmethod

import numpy as np

from runners.arrays import Array
from runners.densities.mixture import Mixture


class Kernel(ABC):
    """Proposals for W walkers on each of K rungs."""

    @abstractmethod
    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Proposals (K, W, d), and ln q(z | proposal) − ln q(proposal | z), (K, W)."""

    def fitted(self, mixture: Mixture) -> "Kernel":
        """The kernel for other rungs, given a mixture fitted to each."""
        return self

    def after(self, accepted: Array, adapt: bool) -> "Kernel":
        """The kernel for the next step, given which proposals were accepted, (K, W)."""
        return self
