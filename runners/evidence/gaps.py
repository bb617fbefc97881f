"""How much evidence may lie where a run left no draws, judged from the draws next to it.

Weights cannot show this: they look healthy just because nothing is there to carry one.
"""

import numpy as np

from runners.arrays import Array

_NEIGHBOURS, _FLANK = 16, 256  # Draws, in a large pool. In a small one they are a 25th and a fifth.
_CROWD = 4  # Fewer prior draws than this may share a gap by chance.


class Gaps:
    """Where a new prior of one continuous parameter has mass and a pool has no draws.

    Args:
        values: the pool's draws of the parameter, sorted.
        order: their places in the pool.
        centre: their posterior mean.
        draws: evenly spread quantiles of the new prior, sorted.
    """

    def __init__(self, values: Array, order: Array, centre: float, draws: Array) -> None:
        size = len(values)
        near, flank = min(_NEIGHBOURS, size // 25 + 2), min(_FLANK, size // 5 + 4)
        gaps, counts = np.unique(np.searchsorted(values, draws), return_counts=True)
        gaps = gaps[(counts >= _CROWD * max(len(draws) / size, 1)) & (gaps > 0) & (gaps < size)]
        beside = (gaps[:, None] + np.arange(-near, near)).clip(0, size - 1)
        marks = values[beside[:, [0, near - 1, near, -1]]]
        first, low, high, last = _mass_below(marks, draws).T
        self._beside = order[beside]
        # The likelihood in a gap is taken to be as it is on both sides.
        self._ratios = (high - low) / np.maximum(low - first + last - high, 1e-12)
        self._ends = (
            _End(values[-flank:] - centre, order[-flank:], draws - centre, near),
            _End(centre - values[:flank][::-1], order[:flank][::-1], centre - draws[::-1], near),
        )

    def missed_share(self, weights: Array) -> float:
        """The share of Z beyond the two ends, and in the worst gap; `weights` sum to one."""
        between = (weights[self._beside].sum(axis=1) * self._ratios).max(initial=0)
        return float(between + sum(end.missed_share(weights) for end in self._ends))


class _End:
    """The outermost draws on one side, and the prior's, as distances from the centre."""

    def __init__(self, distances: Array, places: Array, draws: Array, near: int) -> None:
        self._beyond, self._size = draws[draws > distances[-1]], len(draws)
        parts = slice(-near), slice(-near, None)
        self._places = [places[part] for part in parts]
        self._near, self._far = (np.median(distances[part]) for part in parts)
        ends = (_mass_below(distances[part][[0, -1]], draws) for part in parts)
        self._masses = np.array([max(high - low, 1e-12) for low, high in ends])

    def missed_share(self, weights: Array) -> float:
        """Takes the likelihood to go on falling as a power of the distance, if it is falling."""
        if len(self._beyond) < 2:
            return 0.0
        # Posterior mass over prior mass: the mean likelihood over the other parameters, over Z.
        inner, outer = [weights[places].sum() for places in self._places] / self._masses
        if inner > outer > 0 and self._far > self._near > 0:
            power = np.log(outer / inner) / np.log(self._far / self._near)
            return outer * ((self._beyond / self._far) ** power).sum() / self._size
        return outer * len(self._beyond) / self._size


def _mass_below(values: Array, draws: Array) -> Array:
    return np.interp(values, draws, np.linspace(0, 1, len(draws)))
