"""Following a funnel down its neck, where neither walkers nor a fitted density get on their own.

This is the cross-entropy method for rare events (Rubinstein & Kroese 2004): each normal is fitted
to the outermost part of the posterior that the one before it saw.
"""

from collections.abc import Iterator

import numpy as np

from runners.arrays import Array, effective_size, log_standard_normal, log_sum_exp
from runners.densities.fitting import fit_mixture
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.modes.audit import NEGLECTED
from runners.modes.landscape import Landscape
from runners.modes.peaks import Peak
from runners.optimise import triangular

_FIRST, _KEPT = 0.04, 0.25  # The outermost share of the posterior, and then of each level's draws
_LEAST_SHARE = 1e-4  # Of Z, in one level. A neck has tens of them, and they fall off slowly.
_MOST_LEVELS = 60
_MOST_DIMENSIONS = 100  # A level's memory grows as their cube, and here reaches a gigabyte.


def necks(landscape: Landscape) -> list[Peak]:
    """Stretches that the mixture neglects, along each coordinate that drives its warp."""
    drivers = landscape.coverage.mixture.warp.drivers
    if landscape.dimension > _MOST_DIMENSIONS:
        return []
    ends = (_follow(landscape, column, side) for column in drivers for side in (-1, 1))
    return [stretch for end in ends for stretch in end]


def _follow(landscape: Landscape, column: int, side: int) -> Iterator[Peak]:
    coverage, rng, dimension = landscape.coverage, landscape.rng, landscape.dimension
    folding, drivers = coverage.mixture.folding, coverage.mixture.warp.drivers
    size = int(landscape.breadth * (0.4 + dimension / 25 + dimension**2 / 400))

    def outermost(density: Mixture, share: float) -> tuple[Array, Array, Array]:
        """Folded draws, their heights and ln weights. Those not taken cost no calls."""
        z = density.sample(drawn := int(size / share), rng)[0]
        z = z[np.isfinite(z).all(axis=1)]
        z = z[np.argsort(-side * folding.fold(z)[:, column])[:size]]
        heights = landscape.height(z)
        return z, heights, heights - density.log_density(z[None])[0] - np.log(drawn)

    z, heights, log_weights = outermost(coverage.mixture, _FIRST)
    for _ in range(_MOST_LEVELS):
        log_mass = float(log_sum_exp(np.append(log_weights, -np.inf)))
        if not log_mass > coverage.log_z + np.log(_LEAST_SHARE):
            return
        # Truncated weights (Ionides 2008) keep a few lucky draws from collapsing the fit.
        most = np.sort(log_weights)[-min(2 * dimension + 10, len(log_weights))]
        if most == -np.inf:
            return
        weights = np.exp(np.minimum(log_weights - most, 0))
        if effective_size(weights) < 3 * dimension:
            return
        normal = fit_mixture(folding.fold(z), weights, rng, Folding(), splits=0)
        mean, axes = normal.means[0, 0], normal.factors[0, 0].copy()
        # Cutting has narrowed it along the neck, which is the way that it must reach. Across the
        # neck, the other drivers' curvature would narrow it level by level.
        basis = np.linalg.qr(axes[[column, *np.setdiff1d(drivers, column)]].T)[0]
        axes += (axes @ basis * [1, *[0.3] * (len(drivers) - 1)]) @ basis.T
        possible = np.isfinite(heights)
        excess = np.average(coverage.excess(z[possible], heights[possible]), 0, weights[possible])
        if excess > NEGLECTED:
            best = heights.argmax()
            level = float(heights[best] - log_standard_normal(z[best]))
            single = log_mass - float(np.log(float(folding.copies)))
            yield Peak(folding.fold(z[best]), level, mean, axes, single, [])
        density = Mixture.of(np.ones(1), mean[None], triangular(axes)[None], folding=folding)
        z, heights, log_weights = outermost(density, _KEPT)
