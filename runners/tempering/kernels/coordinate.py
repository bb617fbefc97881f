"""A change of one coordinate that leaves its prior invariant.

It relies on no fit, so it reaches what the mixtures have missed: another value of a discrete
parameter, or the mirror image of a mode.
"""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.tempering.kernels.base import Kernel


@dataclass(frozen=True)
class Coordinate(Kernel):
    def propose(self, z: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        shape = z.shape[:2]
        column = rng.integers(z.shape[2], size=(*shape, 1))
        old = np.take_along_axis(z, column, axis=2)[..., 0]
        kind = rng.random(shape)
        size = np.where(kind < 0.5, 1.0, 10 ** rng.uniform(-2.5, 0, shape))
        memory = np.where(kind > 0.8, -1, 1) * np.sqrt(1 - size**2)
        new = memory * old + size * rng.standard_normal(shape)
        proposal = z.copy()
        np.put_along_axis(proposal, column, new[..., None], axis=2)
        return proposal, (new**2 - old**2) / 2
