"""Local maxima of the posterior, their normal approximations, and densities that cover them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from runners.arrays import Array, log_standard_normal, log_sum_exp, normalised
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.optimise import Function, triangular

LEAST_SHARE = 2e-5  # Of Z. A hundred lesser peaks together stay below the usual error.
LEAST_VARIANCE = 0.05  # Of one importance weight, to which a peak adds its share × its ratio
_MOST_COMPONENTS = 400  # Each makes every evaluation of the density slower.
_THIN = 1.5  # The ln ratio of posterior to mixture above which a peak gets its own component
_MOST_ADDED_WEIGHT = 0.5


@dataclass
class Peak:
    """One copy of a local maximum, in latent coordinates.

    Attributes:
        mean, axes: of its normal approximation; the columns of `axes` are standard deviations.
        log_mass: ln of its part of Z.
        found_by: the names of the searches that reached it.
        measured: False while it has not mattered, and keeps the optimiser's rough shape and mass.
    """

    summit: Array
    log_likelihood: float
    mean: Array
    axes: Array
    log_mass: float
    found_by: list[str]
    measured: bool = True

    @cached_property
    def height(self) -> float:
        return self.log_likelihood + float(log_standard_normal(self.summit))

    @cached_property
    def scales(self) -> Array:
        """Each coordinate's marginal standard deviation."""
        return np.linalg.norm(self.axes, axis=1)

    def distances(self, z: Array) -> Array:
        """Squared Mahalanobis distances of points (n, d) from the summit."""
        directions, sizes = self._principal
        with np.errstate(over="ignore"):
            return (((z - self.summit) @ directions / sizes) ** 2).sum(axis=1)

    def tempered(self, beta: float) -> tuple[float, Array, Array]:
        """ln mass, mean and axes of prior × L^β, if ln L is quadratic."""
        directions, sizes = self._principal
        precisions = 1 + beta * (sizes**-2 - 1)
        offsets = (beta - 1) * (self.mean @ directions)
        gain = (offsets**2 / precisions - np.log(precisions * sizes**2)).sum() / 2
        log_mass = self.log_mass + (beta - 1) * self.log_likelihood + gain
        return (
            log_mass,
            self.mean + directions @ (offsets / precisions),
            directions * precisions**-0.5,
        )

    def mapped(self, change: Function) -> "Peak":
        """In other latent coordinates."""
        summit, mean = change(np.array([self.summit, self.mean]))
        return replace(self, summit=summit, mean=mean, axes=_carried(change, self.mean, self.axes))

    @cached_property
    def _principal(self) -> tuple[Array, Array]:
        directions, sizes, _ = np.linalg.svd(self.axes)
        return directions, sizes.clip(1e-100, 1)  # No peak is wider than the prior.


def heaviest(peaks: Sequence[Peak]) -> list[Peak]:
    """By falling mass, with the measured ones first."""
    return sorted(peaks, key=lambda peak: (not peak.measured, -peak.log_mass))


def mixture_of(peaks: Sequence[Peak], folding: Folding) -> tuple[Mixture, float]:
    """A density of the peaks alone, and ln of their total mass."""
    peaks = [peak for peak in peaks if peak.measured]
    log_masses = np.array([peak.log_mass for peak in peaks])
    shares = normalised(log_masses)
    chosen = [i for i in np.argsort(-shares)[:_MOST_COMPONENTS] if shares[i] > LEAST_SHARE]
    normals = (peaks[index].tempered(1.0) for index in chosen)
    means, axes = zip(*(folding.fold_normal(mean, each) for _, mean, each in normals), strict=True)
    mixture = Mixture.of(
        shares[chosen], np.array(means), triangular(np.array(axes)), folding=folding
    )
    return mixture, float(log_sum_exp(log_masses) + np.log(float(folding.copies)))


def cover(
    mixture: Mixture, peaks: Sequence[Peak], beta: float, log_z: float, rng: np.random.Generator
) -> Mixture:
    """A mixture fitted at `beta`, where the evidence is `log_z`, plus the peaks that it neglects.

    A fit sees only the peaks that hold many of its draws.
    """
    folding, least = mixture.folding, log_z + np.log(LEAST_SHARE / mixture.folding.copies)
    normals = [peak.tempered(beta) for peak in peaks if peak.measured]
    normals = [normal for normal in normals if normal[0] > least]
    if not normals:
        return mixture
    normals.sort(key=lambda normal: -normal[0])
    log_masses, means, axes = map(np.array, zip(*normals[:_MOST_COMPONENTS], strict=True))
    noise = rng.standard_normal((16, mixture.dimension))
    typical = means[:, None] + noise @ axes.swapaxes(1, 2)
    fitted = mixture.log_density(typical.reshape(1, -1, mixture.dimension)).reshape(len(means), -1)
    log_volumes = np.log(np.linalg.norm(axes, axis=1)).sum(axis=1)
    posterior = (log_masses - log_z - log_volumes)[:, None] + log_standard_normal(noise)
    log_ratios = np.median(posterior - fitted, axis=1)
    log_shares = log_masses - log_z + np.log(float(folding.copies))
    neglected = np.flatnonzero(
        (log_ratios > _THIN) & (log_shares + log_ratios > np.log(LEAST_VARIANCE))
    )
    if not len(neglected):
        return mixture
    parts = [folding.fold_normal(means[index], axes[index]) for index in neglected]
    # Minor peaks get more than their share, as their shapes are known less well.
    weights = np.exp(0.75 * log_shares[neglected].clip(max=0))
    return mixture.plus(
        weights * min(1, _MOST_ADDED_WEIGHT / weights.sum()),
        np.array([mean for mean, _ in parts]),
        triangular(np.array([each for _, each in parts])),
    )


def _carried(change: Function, centre: Array, axes: Array) -> Array:
    """Axes after a smooth change of coordinates, by central differences."""
    step = 0.1
    ends = change(np.concatenate([centre + step * axes.T, centre - step * axes.T]))
    return (ends[: len(centre)] - ends[len(centre) :]).T / (2 * step)
