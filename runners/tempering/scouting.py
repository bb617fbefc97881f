"""Climbing to narrow peaks that the walkers pass by.

A walker must land near such a peak's top to feel it. A climb only needs to start in its basin,
which is far larger.
"""

import numpy as np

from runners.arrays import Array, log_sum_exp
from runners.evidence.draws import Draws
from runners.evidence.laplace import peak_calls
from runners.evidence.optimise import NoPeak, climb, peak_covariance
from runners.likelihood import forgiving
from runners.target import Target, log_standard_normal
from runners.tempering.fitting import fit_mixture
from runners.tempering.mixture import Mixture

_TRIALS, _FINALISTS, _SWITCHES = 48, 8, 32
_MOST_PEAKS = 8
_PEAK_DRAWS = 200
_LEAST_SHARE = 1e-3
_ENOUGH_HITS = 3
_THIN = 3.0  # The ln ratio of posterior to reference above which a place counts as neglected.


class Scout:
    """Adds to `reference` a component for each weighty peak that it finds, within `calls`."""

    def __init__(
        self, target: Target, reference: Mixture, log_z: float, rng: np.random.Generator, calls: int
    ) -> None:
        self.target, self.reference, self.log_z, self.rng = target, reference, log_z, rng
        self.last_call = target.calls + calls
        self.log_likelihood = forgiving(target.log_likelihood)
        self.smooth = self._smooth_coordinates()

    def height(self, z: Array) -> Array:
        return self.log_likelihood(z) + log_standard_normal(z)

    def neglected(self, draws: Draws) -> Array:
        """The few draws at which the reference falls shortest of the posterior."""
        if np.isfinite(draws.log_reference).any():
            with np.errstate(invalid="ignore"):
                shortfall = np.nan_to_num(draws.log_likelihood - draws.log_reference, nan=-np.inf)
        else:
            shortfall = self._shortfall(
                draws.z, draws.log_likelihood + log_standard_normal(draws.z)
            )
        order = np.argsort(-shortfall)[:200]
        return draws.z[order[np.sort(np.unique(shortfall[order], return_index=True)[1])[:4]]]

    def explore(self, summit: Array, size: int) -> Array:
        """Starts for climbs, from among `size` prior draws, that may not lead to `summit`."""
        z = self.rng.standard_normal((max(min(size, self._calls_left() // 4), 1), len(summit)))
        heights, top = self.height(z), self.height(summit[None])[0]
        z, heights = z[np.isfinite(heights)], heights[np.isfinite(heights)]
        if not len(z):
            return z
        # On the summit's own hill, the slope towards it is about twice the depth below it.
        slopes = (self.height(z + 1e-3 * (summit - z) * self.smooth) - heights) / 1e-3
        steepness = np.nan_to_num(slopes / (np.abs(top - heights) + len(summit)), neginf=0)
        odd = np.argsort(-np.abs(steepness - np.median(steepness)))[: _TRIALS // 2]
        beyond_a_valley = np.argsort(-np.where(steepness < 0, heights, -np.inf))[: _TRIALS // 2]
        anywhere = np.arange(min(_TRIALS // 4, len(z)))
        trials = np.unique(np.concatenate([odd, beyond_a_valley, anywhere]))
        z, heights = self._climb(z[trials], iterations=4)
        distances = self.reference.distances(self.reference.warp.straighten(z[None])[0])[0]
        known = distances.min(axis=0) < 3 * len(summit) + 10
        return z[np.lexsort([-heights, known])[:_FINALISTS]]

    def switched(self, z: Array) -> Array:
        """Some of the draws z, each with one discrete parameter changed, which no climb can do."""
        if self.smooth.all() or self._calls_left() < 4 * len(z):
            return z[:0]
        moved = z.copy()
        columns = np.resize(self.rng.permutation(np.flatnonzero(~self.smooth)), len(z))
        moved[np.arange(len(z)), columns] = 1.5 * self.rng.standard_normal(len(z))
        return moved[self.log_likelihood(moved) != self.log_likelihood(z)][:_SWITCHES]

    def visit(self, starts: Array, drawn: int = 0) -> float:
        """Climb from `starts`; return the share of Z in peaks that `drawn` reference draws miss."""
        peaks, heights = self._climb(starts)
        untried, found = np.isfinite(heights) & self.smooth.any(), 0.0
        for _ in range(_MOST_PEAKS):
            shortfall = np.where(untried, self._shortfall(peaks, heights), -np.inf)
            best = int(shortfall.argmax())
            if (
                shortfall[best] < _THIN
                or self._calls_left() < peak_calls(len(self.smooth)) + _PEAK_DRAWS
            ):
                break
            untried &= (
                np.abs(heights - heights[best]) + np.abs(peaks - peaks[best]).max(axis=1) > 0.05
            )
            share = self._adopt(peaks[best])
            expected_hits = drawn * share * np.exp(-shortfall[best])
            found += share if expected_hits < _ENOUGH_HITS else 0
        return found

    def _smooth_coordinates(self) -> Array:
        """Those along which ln L has a slope. The rest are discrete, or the model makes them so."""
        dimension = self.target.dimension
        size = int(np.clip(self._calls_left() / (8 * dimension), 1, 12))
        z = self.reference.sample(size, self.rng)[0]
        z[size // 2 + 1 :] = self.rng.standard_normal(z[size // 2 + 1 :].shape)
        nudged = self.log_likelihood((z[:, None] + 1e-4 * np.eye(dimension)).reshape(-1, dimension))
        return (nudged.reshape(size, dimension) != self.log_likelihood(z)[:, None]).any(axis=0)

    def _adopt(self, peak: Array) -> float:
        """Weigh the peak by importance sampling, and cover it if it matters."""
        factor = self._factor(peak)
        if factor is None:
            return 0.0
        noise = self.rng.standard_normal((_PEAK_DRAWS, len(peak)))
        z = peak + noise @ factor.T
        heights = self.height(z)
        log_weights = heights - log_standard_normal(noise) + np.log(np.diag(factor)).sum()
        log_weights[self._shortfall(z, heights) < _THIN] = -np.inf
        share = float(np.exp(min(log_sum_exp(log_weights) - np.log(len(z)) - self.log_z, 100)))
        if share > _LEAST_SHARE:
            many = peak + self.rng.standard_normal((1, 50 * len(peak), len(peak))) @ factor.T
            u = self.reference.warp.straighten(many)[0][0]
            fit = fit_mixture(u, np.ones(len(u)), self.rng, splits=0)
            weight = min(max(share, 0.1), 0.5)
            self.reference = self.reference.plus(weight, fit.means[0, 0], fit.covariances[0, 0])
        return share

    def _factor(self, peak: Array) -> Array | None:
        """The Cholesky factor of the peak's covariance, if it is a smooth peak."""
        free = self.smooth

        def section(x: Array) -> Array:
            z = np.tile(peak, (len(x), 1))
            z[:, free] = x
            return self.height(z)

        covariance = 0.1 * np.eye(len(peak))
        try:
            widths = np.full(free.sum(), 0.01)
            covariance[np.ix_(free, free)] = peak_covariance(section, peak[free], widths)
            return np.linalg.cholesky(covariance)
        except (NoPeak, np.linalg.LinAlgError):
            return None

    def _climb(self, starts: Array, iterations: int | None = None) -> tuple[Array, Array]:
        shapes = np.array([0.01 * np.diag(self.smooth)] * len(starts))
        return climb(self.height, starts, shapes, self._calls_left() / 2, 1e-2, iterations)

    def _shortfall(self, z: Array, heights: Array) -> Array:
        return heights - self.log_z - self.reference.log_density(z[None])[0]

    def _calls_left(self) -> int:
        return self.last_call - self.target.calls
