"""Looking for a mode that a run had no cause to find, because its prior did not reach there.

Straight paths leave the best draw in growing steps. Away from a lone mode ln L only falls, so a
rise is another's flank. Each step costs one likelihood call, shared by every prior that reaches it.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from runners.arrays import Array, Parameters, normalised, select
from runners.errors import ModelError
from runners.evaluator import Evaluator
from runners.model import Model
from runners.samples import Samples

Heading = tuple[tuple[str, int], ...]
"""The parameters that a path moves, each with its sign."""

_STRETCHES = 1.3 ** np.arange(60)
_DIAGONALS = 8


class Scanner:
    """`stored_draws` are from the prior of `stored`, the model that made the pool."""

    def __init__(self, pool: Samples, stored: Model, stored_draws: Parameters) -> None:
        self._evaluator = Evaluator.of(stored)
        self._best = select(pool.parameters, [pool.log_likelihood.argmax()])
        self._heights: dict[Heading, list[float]] = {}
        self._paths: dict[tuple[str, int], Array] = {}
        self._pool = pool
        for name, draws in stored_draws.items():
            # With no hot rungs, the draws say nothing even of the rest of the stored prior.
            draws, level = (draws, 0.998) if pool.tempering else (pool.parameters[name], 1)
            centre = np.median(draws)
            for side in (-1, 1):
                edge = np.quantile(side * (draws - centre), level)
                start = max(edge, side * (self._best[name][0] - centre))
                self._paths[name, side] = centre + side * start * _STRETCHES

    def share_beyond(self, name: str, draws: Array) -> float:
        """The evidence along one parameter's paths, over that among the stored draws.

        `draws` are from a new prior, which `rise` has been asked about.
        """
        pool, masses = self._pool, []
        for side in (-1, 1):
            heights = np.array(self._heights.get(((name, side),), []))[: len(_STRETCHES) - 1]
            ends = side * self._paths[name, side][: len(heights) + 1]
            counts = np.diff(np.searchsorted(np.sort(side * draws), ends))
            masses.append(counts @ np.exp((heights - pool.log_likelihood.max()).clip(max=50)))
        values, weights = pool.parameters[name], normalised(pool.log_weight)
        width = np.sqrt(2 * np.pi * np.cov(values, aweights=weights))
        # The new prior's density at the best draw, from the spacing of its quantiles there
        ordered = np.sort(draws)
        nearest = np.clip(np.searchsorted(ordered, self._best[name][0]), 1, len(draws) - 1)
        return float(sum(masses) * (ordered[nearest] - ordered[nearest - 1]) / width)

    def rise(self, draws: Parameters) -> str:
        """Where ln L rises again within reach of a new prior's `draws`; empty if nowhere."""
        reach = {
            (name, side): int((side * self._paths[name, side] <= (side * values).max()).sum())
            for name, values in draws.items()
            for side in (-1, 1)
        }
        for heading in _headings([way for way, steps in reach.items() if steps > 1]):
            steps, known = min(reach[way] for way in heading), self._heights.setdefault(heading, [])
            known += [self._height(self._step(heading, step)) for step in range(len(known), steps)]
            heights = np.array(known[:steps])
            rising = heights > np.minimum.accumulate(heights) + 1
            if rising.any():
                place = self._step(heading, int(rising.argmax()))
                return ", ".join(f"{name}={value[0]:.3g}" for name, value in place.items())
        return ""

    def _step(self, heading: Heading, step: int) -> dict[str, Array]:
        return {name: self._paths[name, side][[step]] for name, side in heading}

    def _height(self, moved: Parameters) -> float:
        point = {**self._best, **moved}
        inside = np.isfinite(self._evaluator.model.prior.log_density(point))
        try:
            return self._evaluator.log_likelihood_of(point, inside)[0]
        except ModelError:
            return np.inf  # Nothing is known of a likelihood that fails there.


def _headings(ways: Sequence[tuple[str, int]]) -> Iterator[Heading]:
    """Along each parameter alone, then along a few diagonals of them all."""
    yield from ((way,) for way in ways)
    choices: dict[str, list[tuple[str, int]]] = {}
    for way in ways:
        choices.setdefault(way[0], []).append(way)
    if len(choices) > 1:
        for corner in range(_DIAGONALS):
            # The first three take their signs from the corner's bits, the rest from their parities.
            bits = ((corner & mask).bit_count() % 2 for mask in cycle((1, 2, 4, 7, 3, 5, 6)))
            yield tuple(sides[-bit] for sides, bit in zip(choices.values(), bits, strict=False))
