"""How much evidence may lie where a run left no draws, judged from the draws next to it.

Weights cannot show this: they look healthy just because nothing is there to carry one.
"""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array

_NEIGHBOURS = 16
_FLANK = 256
_CROWD = 4  # Fewer prior draws than this may share a gap by chance.


@dataclass(frozen=True)
class Margin:
    """One continuous parameter under a new prior.

    Attributes:
        values: the pool's draws, sorted.
        weights: their shares of the new evidence.
        draws: evenly spread quantiles of the new prior, sorted.
    """

    values: Array
    weights: Array
    draws: Array

    def missed_share(self) -> float:
        """The share of Z beyond the two ends of the draws, and in the worst gap between them."""
        mirrored = Margin(-self.values[::-1], self.weights[::-1], -self.draws[::-1])
        return self._above() + mirrored._above() + self._between()

    def _between(self) -> float:
        """Takes the likelihood in a gap to be as it is on both sides."""
        size = len(self.values)
        gaps, counts = np.unique(np.searchsorted(self.values, self.draws), return_counts=True)
        gaps = gaps[(counts >= _CROWD) & (gaps > 0) & (gaps < size)]
        beside = (gaps[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)).clip(0, size - 1)
        marks = beside[:, [0, _NEIGHBOURS - 1, _NEIGHBOURS, -1]]
        first, low, high, last = self._mass_below(self.values[marks]).T
        within, around = high - low, low - first + last - high
        shares = self.weights[beside].sum(axis=1) * within / np.maximum(around, 1e-12)
        return float(shares.max(initial=0))

    def _above(self) -> float:
        """Takes the likelihood to go on falling as a power of the distance, if it is falling."""
        beyond = self.draws[self.draws > self.values[-1]]
        if len(beyond) < 2:
            return 0.0
        flank, rim = slice(-_FLANK, -_NEIGHBOURS), slice(-_NEIGHBOURS, None)
        inner, outer = self._mean_likelihood(flank), self._mean_likelihood(rim)
        centre = self.values @ self.weights
        near, far = np.median(self.values[flank]) - centre, np.median(self.values[rim]) - centre
        if inner > outer > 0 and far > near > 0:
            fall = ((beyond - centre) / far) ** (np.log(outer / inner) / np.log(far / near))
            return outer * fall.sum() / len(self.draws)
        return outer * len(beyond) / len(self.draws)

    def _mean_likelihood(self, part: slice) -> float:
        """Over the other parameters, and relative to Z: posterior mass over prior mass."""
        low, high = self._mass_below(self.values[part][[0, -1]])
        return float(self.weights[part].sum() / max(high - low, 1e-12))

    def _mass_below(self, values: Array) -> Array:
        return np.interp(values, self.draws, np.linspace(0, 1, len(self.draws)))
