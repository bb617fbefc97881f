"""The points that a run has evaluated, until they have been held against its estimate."""

from dataclasses import dataclass, field

import numpy as np

from runners.arrays import Array


@dataclass
class Visited:
    """Batches of rows: z, then ln L. Points of zero likelihood are left out."""

    batches: list[Array] = field(default_factory=list)

    def add(self, z: Array, log_likelihood: Array) -> None:
        possible = np.isfinite(log_likelihood)
        self.batches.append(np.column_stack([z, log_likelihood])[possible])

    def points(self) -> tuple[Array, Array]:
        """All of them, (n, d), with their ln L."""
        rows = np.concatenate(self.batches)
        return rows[:, :-1], rows[:, -1]

    def take(self) -> tuple[Array, Array]:
        """As `points`, which are then removed."""
        points, self.batches = self.points(), []
        return points

    @property
    def megabytes(self) -> float:
        return sum(batch.nbytes for batch in self.batches) / 1e6
