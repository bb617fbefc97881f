"""Draws pooled from the tempered rungs and the reference density."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from runners.arrays import Array
from runners.evidence import rlr

REPLICAS = 64
"""Independent ladders. Their scatter is the error bar, which is thus itself good to 9%."""

VOID = 700.0
"""The `log_reference` of a draw that a folded density spends on no point: only it can make one."""


@dataclass(frozen=True)
class Draws:
    """n draws. Rungs 0 to K − 2 are tempered, and rung K − 1 is the reference density.

    Attributes:
        z: (n, d), standard normal coordinates.
        log_likelihood: (n,).
        log_reference: (n,), ln of the reference density over the prior; −inf if there is none.
        rung: (n,).
        replica: (n,).
    """

    z: Array
    log_likelihood: Array
    log_reference: Array
    rung: Array
    replica: Array

    @classmethod
    def join(cls, parts: Sequence["Draws"]) -> "Draws":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    @classmethod
    def of_rungs(cls, z: Array, log_likelihood: Array, first_rung: int = 0) -> "Draws":
        """A copy of walkers' places, (rungs, replicas, d), and ln L, (rungs, replicas)."""
        rung, replica = np.indices(log_likelihood.shape).reshape(2, -1)
        places = z.reshape(len(rung), -1).copy()
        no_reference = np.full(len(rung), -np.inf)
        return cls(places, log_likelihood.flatten(), no_reference, rung + first_rung, replica)

    @property
    def log_importance(self) -> Array:
        """ln (prior × L) over the reference density."""
        return self.log_likelihood - np.where(self.log_likelihood > -np.inf, self.log_reference, 0)

    def ends(self, rungs: int) -> "Draws":
        """Those of the prior, the posterior and the reference, given so many tempered rungs."""
        kept = self[(self.rung == 0) | (self.rung >= rungs - 1)]
        return replace(kept, rung=np.maximum(kept.rung - (rungs - 2), 0))

    def regression(self, betas: Array) -> rlr.Regression:
        return rlr.solve(betas, self.log_likelihood, self.log_reference, self.rung)

    def __getitem__(self, index: Array) -> "Draws":
        return Draws(*(column[index] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.rung)
