"""Whether a new prior puts mass that matters where a run left no draws."""

from collections.abc import Iterator

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.chain import Pool
from runners.errors import ModelError
from runners.evidence.gaps import Margin
from runners.model import Model
from runners.target import Target

_STRETCH = 1.3
_MOST_STEPS = 60


class Coverage:
    """The gaps in a pool, one parameter at a time. `stored_draws` are from the stored prior."""

    def __init__(self, pool: Pool, stored: Model, stored_draws: Parameters) -> None:
        self._pool, self._stored, self._stored_draws = pool, stored, stored_draws
        self._discrete = stored.prior.discrete_names()
        self._orders: dict[str, tuple[Array, Array]] = {}
        self._paths: dict[tuple[str, int], tuple[Array, list[float]]] = {}

    def missed_share(self, name: str, draws: Array, weights: Array) -> float:
        """The share of Z that the pool may lack.

        `draws` are the new prior's for this parameter, and `weights` the pool's under that prior.
        """
        if name not in self._orders:
            order = np.argsort(self._pool.parameters[name])
            self._orders[name] = order, self._pool.parameters[name][order]
        order, values = self._orders[name]
        if name in self._discrete:  # One value says nothing of the likelihood at the next.
            return float(np.isin(draws, values, invert=True).sum() > 1)
        return Margin(values, weights[order], np.sort(draws)).missed_share()

    def rises_beyond(self, name: str, draws: Array) -> float | None:
        """Where ln L starts to rise again, between the stored prior's edge and the new one's.

        That is the flank of a mode that the run had no cause to find. The path leaves the best
        draw along one parameter, in growing steps; each is evaluated once for all priors.
        """
        for side in () if name in self._discrete else (-1, 1):
            if (name, side) not in self._paths:
                self._paths[name, side] = self._path(name, side), []
            path, heights = self._paths[name, side]
            steps = int((side * path <= (side * draws).max()).sum())
            if steps > 1:
                heights += self._heights(name, path[len(heights) : steps])
                found = np.array(heights[:steps])
                rising = found > np.minimum.accumulate(found) + 1
                if rising.any():
                    return float(path[rising.argmax()])
        return None

    def _path(self, name: str, side: int) -> Array:
        draws = self._stored_draws[name]
        centre, best = np.median(draws), self._best()[name][0]
        edge = max(np.quantile(side * (draws - centre), 0.998), side * (best - centre))
        return centre + side * edge * _STRETCH ** np.arange(_MOST_STEPS)

    def _heights(self, name: str, values: Array) -> Iterator[float]:
        for value in values:
            point = self._best() | {name: np.array([value])}
            inside = np.isfinite(self._stored.prior.log_density(point))
            try:
                yield Target.of(self._stored).log_likelihood_of(point, inside)[0]
            except ModelError:
                yield np.inf  # Nothing is known of a likelihood that fails there.

    def _best(self) -> dict[str, Array]:
        return select(self._pool.parameters, [self._pool.log_likelihood.argmax()])
