"""Evidences that remember which runs their error comes from.

Two cells may rest on the same runs, and a cell may be part of an average that it is compared
with. Adding their errors in quadrature would then be wrong, so errors are carried run by run.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Uncertain:
    """A value, and how far one standard error of each (seed, run id) moves it."""

    value: float
    shares: Mapping[tuple[int | None, object], float]

    @property
    def error(self) -> float:
        """The standard error.

        Runs with one seed start from the same random numbers, so they may err together. This is
        the bound for any such correlation; for one run minus another it is the usual quadrature.
        """
        totals: dict[tuple[int | None, bool], float] = defaultdict(float)
        for (seed, _), share in self.shares.items():
            totals[seed, share > 0] += share
        return math.hypot(*totals.values())

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return combine(self.value - other.value, ((1, self), (-1, other)))


def combine(value: float, slopes: Iterable[tuple[float, Uncertain]]) -> Uncertain:
    """A function of uncertain inputs, from its value and its derivative by each."""
    shares: dict[tuple[int | None, object], float] = defaultdict(float)
    for slope, term in slopes:
        for source, share in term.shares.items():
            shares[source] += slope * share
    return Uncertain(value, dict(shares))


def log_mean(log_zs: Sequence[Uncertain]) -> Uncertain:
    """ln of the mean of the evidences: that of a mixture of equally probable models."""
    top = max(log_z.value for log_z in log_zs)
    weights = [math.exp(log_z.value - top) for log_z in log_zs]
    total = math.fsum(weights)
    slopes = zip((weight / total for weight in weights), log_zs, strict=True)
    return combine(top + math.log(total / len(log_zs)), slopes)


def probabilities(log_zs: Sequence[Uncertain]) -> list[Uncertain]:
    """Posterior probabilities of models that are equally probable beforehand."""
    if not log_zs:
        return []
    mean = log_mean(log_zs)
    ratios = (log_z - mean for log_z in log_zs)
    pairs = ((math.exp(ratio.value) / len(log_zs), ratio) for ratio in ratios)
    return [combine(probability, [(probability, ratio)]) for probability, ratio in pairs]
