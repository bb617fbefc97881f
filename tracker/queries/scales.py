"""The scales that put a Bayes factor into words."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from tracker.errors import unknown


@dataclass(frozen=True)
class Scale:
    """`boundaries` are values of |ln B|; there is one more label than there are boundaries."""

    name: str
    title: str
    boundaries: tuple[float, ...]
    labels: tuple[str, ...]

    def label(self, log_bayes_factor: float) -> str:
        return self.labels[bisect_right(self.boundaries, abs(log_bayes_factor))]

    @property
    def edges(self) -> tuple[float, ...]:
        """Every ln B at which the verdict changes, in order. At 0 the favoured model does."""
        return (*(-edge for edge in reversed(self.boundaries)), 0.0, *self.boundaries)

    def crossed(self, log_bayes_factor: float, error: float) -> tuple[float, ...]:
        """The edges that lie within two errors of ln B."""
        return tuple(edge for edge in self.edges if abs(edge - log_bayes_factor) < 2 * error)


SCALES = {
    scale.name: scale
    for scale in (
        # Jeffreys (1961): half powers of ten in B.
        Scale(
            "jeffreys",
            "Jeffreys scale",
            tuple(half * math.log(10) / 2 for half in (1, 2, 3, 4)),
            ("barely worth mentioning", "substantial", "strong", "very strong", "decisive"),
        ),
        # As Land & Magueijo (2007) use it.
        Scale(
            "log",
            "ln B scale (1, 2.5, 5)",
            (1.0, 2.5, 5.0),
            ("inconclusive", "substantial", "strong", "decisive"),
        ),
        # Kass & Raftery (1995): 2 ln B of 2, 6 and 10.
        Scale(
            "kass-raftery",
            "Kass–Raftery scale",
            (1.0, 3.0, 5.0),
            ("not worth more than a bare mention", "positive", "strong", "very strong"),
        ),
    )
}


def find_scale(name: str) -> Scale:
    if name not in SCALES:
        raise unknown("scale", name, SCALES)
    return SCALES[name]
