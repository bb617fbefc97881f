"""Mixtures of Student's t distributions: the reference density, and each rung's proposal."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from runners.arrays import Array, log_sum_exp
from runners.densities.folding import Folding
from runners.densities.warp import Warp

_MANY, _NEIGHBOURS = (
    64,
    400,
)  # So many components are looked up by place, for so many points a time.
_REACH = 50  # In widths. A component's chance of a draw further out is below 10⁻¹⁰.
_DEFENSIVE = 0.25  # The share of draws that a defensive density makes

Index = Array | slice


class Density(ABC):
    """A normalised density of folded points (n, d)."""

    @abstractmethod
    def log_density(self, z: Array) -> Array: ...

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator) -> Array: ...


class Placement(NamedTuple):
    """Where n points lie among k components.

    Attributes:
        folded, straightened: (K, n, d), the points without the warp and with it.
        distances: (K, k, n), squared Mahalanobis distances.
        log_terms: (K, k, n), ln (weight × density) of each component.
    """

    folded: Array
    straightened: Array
    distances: Array
    log_terms: Array


@dataclass(frozen=True)
class Mixture:
    """One mixture of k components in d dimensions for each of K rungs.

    Attributes:
        log_weights: (K, k).
        means: (K, k, d).
        factors: (K, k, d, d), the Cholesky factors of the scale matrices.
        warped: (K, k), which components lie in the warp's straightened coordinates. A narrow
            peak does not: a trend that suits the bulk would bend it out of shape.
        folding: leads to the coordinates of the others, and comes before the warp.
        defensive: of a single mixture, another density that makes some of the draws, for places
            that no component covers (Hesterberg 1995).
    """

    log_weights: Array
    means: Array
    factors: Array
    warped: Array
    warp: Warp
    folding: Folding
    defensive: Density | None = None

    @classmethod
    def of(
        cls,
        weights: Array,
        means: Array,
        factors: Array,
        folding: Folding | None = None,
    ) -> "Mixture":
        """The mixture of one rung, with no warp; the arrays lack the first axis."""
        log_weights, warped = np.log(weights / weights.sum()), np.zeros(len(weights), dtype=bool)
        warp, folding = Warp.identity(means.shape[1]), folding or Folding()
        return cls(log_weights[None], means[None], factors[None], warped[None], warp, folding)

    @classmethod
    def stack(cls, mixtures: Sequence["Mixture"]) -> "Mixture":
        """Single mixtures as the rungs of one, padded with components of no weight."""
        size = max(mixture.size for mixture in mixtures)
        rows = []
        for mixture in mixtures:
            index, warp = np.arange(size).clip(max=mixture.size - 1), mixture.warp
            padding = np.where(np.arange(size) < mixture.size, 0, -np.inf)
            components = mixture.log_weights[:, index] + padding, mixture.means[:, index]
            rows.append(
                (
                    *components,
                    mixture.factors[:, index],
                    mixture.warped[:, index],
                    warp.moments,
                    warp.mixing,
                    warp.shifts,
                    warp.log_scales,
                )
            )
        log_weights, means, factors, warped, *trends = map(np.concatenate, zip(*rows, strict=True))
        warp = Warp(mixtures[0].warp.drivers, *trends)
        return cls(log_weights, means, factors, warped, warp, mixtures[0].folding)

    def plus(
        self, weights: Array, means: Array, factors: Array, warped: Array | bool = False
    ) -> "Mixture":
        """This single mixture with more components, of the given weights against its own 1."""
        weights = np.append(np.exp(self.log_weights[0]), weights)
        return replace(
            self,
            log_weights=np.log(weights / weights.sum())[None],
            means=np.concatenate([self.means[0], means])[None],
            factors=np.concatenate([self.factors[0], factors])[None],
            warped=np.append(self.warped[0], np.broadcast_to(warped, len(means)))[None],
        )

    def heaviest(self, count: int) -> "Mixture":
        """This single mixture with no more than `count` components, and nothing besides."""
        part = self._part(np.sort(np.argsort(-self.log_weights[0])[:count]))
        return replace(part, log_weights=part.log_weights - log_sum_exp(part.log_weights))

    def _part(self, kept: Array) -> "Mixture":
        arrays = (
            each[:, kept] for each in (self.log_weights, self.means, self.factors, self.warped)
        )
        log_weights, means, factors, warped = arrays
        return Mixture(log_weights, means, factors, warped, self.warp, self.folding)

    def evened(self, share: float) -> "Mixture":
        """With that share of the weight spread equally over the components."""
        weights = (1 - share) * np.exp(self.log_weights) + share / self.size
        return replace(self, log_weights=np.log(weights))

    @property
    def size(self) -> int:
        return self.means.shape[1]

    @property
    def dimension(self) -> int:
        return self.means.shape[2]

    @property
    def freedom(self) -> float:
        """Degrees of freedom. Tails as heavy in many dimensions as in few would waste draws."""
        return 6.0 + self.dimension

    @property
    def covariances(self) -> Array:
        return self.factors @ self.factors.swapaxes(-1, -2)

    def place(self, z: Array) -> Placement:
        """Of points (K, n, d). It leaves out the defensive density."""
        folded = self.folding.fold(z)
        straightened, log_jacobian = self.warp.straighten(folded)
        distances = self._distances(folded, straightened)
        terms = self._log_terms(distances, log_jacobian) + self.folding.log_share(z)[:, None]
        return Placement(folded, straightened, distances, terms)

    def memberships(self, z: Array) -> Array:
        """The chance, (k, n), that each component of this single mixture made each point (n, d)."""
        terms = self.place(z[None]).log_terms[0].clip(min=-1e300)
        odds = np.exp((terms - terms.max(axis=0)).clip(min=-200))  # Denormal numbers are slow.
        return odds / odds.sum(axis=0)

    def log_density(self, z: Array) -> Array:
        """(K, n), at points (K, n, d)."""
        folded = self.folding.fold(z)
        straightened, log_jacobian = self.warp.straighten(folded)
        values = np.empty(z.shape[:2])
        for rows, near in self._neighbourhoods(folded):
            distances = self._distances(folded[:, rows], straightened[:, rows], near)
            terms = self._log_terms(distances, log_jacobian[:, rows], near)
            values[:, rows] = log_sum_exp(terms, axis=1)
        if self.defensive:
            other = self.defensive.log_density(folded[0]) + np.log(_DEFENSIVE)
            with np.errstate(invalid="ignore"):  # At void points
                values = np.logaddexp(values + np.log1p(-_DEFENSIVE), other)
        return values + self.folding.log_share(z)

    def _neighbourhoods(self, folded: Array) -> Iterator[tuple[Index, Index]]:
        """Batches of points small enough for the cache, each with the components that reach it.

        Of a thousand peaks in a period, only a few do.
        """
        rungs, count, dimension = folded.shape
        if rungs > 1 or self.size < _MANY or count < 10 * _NEIGHBOURS:
            step = max(2**16 // (self.size * dimension), 64)
            yield from ((np.s_[i : i + step], np.s_[:]) for i in range(0, count, step))
            return
        reach = _REACH * np.linalg.norm(self.factors[0], axis=2)
        reach[self.warped[0] & bool(len(self.warp.drivers))] = np.inf
        reach[self.log_weights[0].argmax()] = np.inf  # So that the density is nowhere zero
        low, high = self.means[0] - reach, self.means[0] + reach
        some = folded[0, :: count // 50, None]
        column = ((low < some) & (some < high)).sum(axis=(0, 1)).argmin()
        places = np.nan_to_num(folded[0, :, column])
        for rows in np.array_split(np.argsort(places), count // _NEIGHBOURS):
            near = (low[:, column] < places[rows[-1]]) & (high[:, column] > places[rows[0]])
            parts = 1 + len(rows) * near.sum() * dimension // 2**18
            yield from ((part, near) for part in np.array_split(rows, parts))

    def _distances(self, folded: Array, straightened: Array, near: Index = np.s_[:]) -> Array:
        rungs, count, dimension = folded.shape
        both = [folded, straightened] if len(self.warp.drivers) else [folded]
        lifted = np.concatenate([*both, np.ones((rungs, count, 1))], axis=2).swapaxes(1, 2)
        whitening = self._whitening[:, near]
        white = whitening.reshape(rungs, -1, lifted.shape[1]) @ lifted
        white = white.reshape(rungs, whitening.shape[1], dimension, count)
        return np.einsum("rkdn,rkdn->rkn", white, white)

    def _log_terms(self, distances: Array, log_jacobian: Array, near: Index = np.s_[:]) -> Array:
        terms = distances + self.freedom
        np.log(terms, out=terms)
        terms *= -(self.freedom + self.dimension) / 2
        terms += self._log_heights[:, near, None]
        if len(self.warp.drivers):
            terms += self.warped[:, near, None] * log_jacobian[:, None]
        return terms

    def within(self, placement: Placement, components: Array) -> Array:
        """The points, (K, n, d), in the coordinates of the components numbered (K, n)."""
        return np.where(self._warps(components), placement.straightened, placement.folded)

    def outside(self, u: Array, components: Array, rng: np.random.Generator) -> Array:
        """The inverse of `within`. Some points may be void: see `Folding.unfold`."""
        return self.folding.unfold(np.where(self._warps(components), self.warp.bend(u), u), rng)

    def _warps(self, components: Array) -> Array:
        return np.take_along_axis(self.warped, components, axis=1)[..., None]

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """(K, count, d) independent draws."""
        cumulative = np.cumsum(np.exp(self.log_weights), axis=1)
        components = np.array([np.searchsorted(c, c[-1] * rng.random(count)) for c in cumulative])
        spread = np.sqrt(self.freedom / rng.chisquare(self.freedom, components.shape))
        noise = spread[..., None] * self.noise(components, rng)
        z = self.outside(self.centres(components) + noise, components, rng)
        if self.defensive:
            rows = np.flatnonzero(rng.random(count) < _DEFENSIVE)
            z[0, rows] = self.folding.unfold(self.defensive.sample(len(rows), rng), rng)
        return z

    def centres(self, components: Array) -> Array:
        """The means, (K, n, d), of the components numbered (K, n)."""
        return self.means[np.arange(len(components))[:, None], components]

    def noise(self, components: Array, rng: np.random.Generator) -> Array:
        """Normal draws, (K, n, d), with the scale matrices of the components numbered (K, n)."""
        rungs, count = components.shape
        noise = rng.standard_normal((rungs, count, self.dimension))
        if rungs > 1:
            factors = self.factors[np.arange(rungs)[:, None], components]
            return np.einsum("rnij,rnj->rni", factors, noise)
        ends = np.cumsum(np.bincount(components[0], minlength=self.size))[:-1]
        groups = np.split(np.argsort(components[0], kind="stable"), ends)
        for chosen, factor in zip(groups, self.factors[0], strict=True):  # Copy no factors.
            noise[0, chosen] = noise[0, chosen] @ factor.T
        return noise

    @cached_property
    def _whitening(self) -> Array:
        inverse = np.linalg.inv(self.factors)
        warped = self.warped[..., None, None]
        both = [inverse * ~warped, inverse * warped] if len(self.warp.drivers) else [inverse]
        return np.concatenate([*both, -inverse @ self.means[..., None]], axis=-1)

    @cached_property
    def _log_heights(self) -> Array:
        freedom, half = self.freedom, self.dimension / 2
        constant = gammaln(freedom / 2 + half) - gammaln(freedom / 2)
        constant += freedom / 2 * np.log(freedom) - half * np.log(np.pi)
        log_volumes = np.log(np.diagonal(self.factors, axis1=-2, axis2=-1)).sum(axis=-1)
        return self.log_weights + constant - log_volumes


def choose(log_odds: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Component numbers of the given shape (K, n), drawn with odds (K, k, n)."""
    cumulative = np.cumsum(np.exp(log_odds - log_odds.max(axis=1, keepdims=True)), axis=1)
    return (cumulative < rng.random(shape)[:, None] * cumulative[:, -1:]).sum(axis=1)
