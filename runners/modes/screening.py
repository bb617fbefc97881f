"""Cheap looks for signs of another mode. Each gives the few starts that are worth a climb."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from runners.arrays import Array, log_standard_normal
from runners.modes.images import swaps
from runners.modes.landscape import Landscape, highest
from runners.modes.maxima import own_coordinates, valleys
from runners.modes.peaks import Peak

_NEAR = 4.0  # Standard deviations, within which the reference's own draws look
_FAR = 25  # Squared standard deviations: a nearer point lies on the peak itself.
_GENTLE = 0.25  # A steepness below which an image is more than a point on the peak's slope
_NEAR_COPY = 0.5  # One below which the best swap is worth a start of its own
_EXPLAINED = 0.85  # A steepness above which a draw is on the peak's own slope
_EXACT = 0.03  # A misfit that shows the peak to be a normal, far out
_SIDE = 3  # Points on each side of the peak, in the coarsest scan
_EDGE = 3.0  # Of the prior's bulk


class _Screened(NamedTuple):
    z: Array
    heights: Array
    steepness: Array


def odd_draws(landscape: Landscape, count: int, waves: int) -> Array:
    """Those that the main peak explains worst, among draws from the prior and closer in.

    While the peak explains every one, more `waves` of draws tell more than a climb would.
    """
    main = landscape.bases[0]
    for _ in range(waves):
        z = _scattered(landscape)
        heights = landscape.height(z)
        z, heights = z[np.isfinite(heights)], heights[np.isfinite(heights)]
        if not len(z):
            return z
        # A likelihood is most often normal in the latent coordinates or in its own parameters.
        x = own_coordinates(landscape.evaluator, main.summit, z)
        tangent = heights - log_standard_normal(z) + log_standard_normal(x)
        both = _steepness(landscape, z, heights), _steepness(landscape, x, tangent)
        misfits = np.quantile(np.abs(np.nan_to_num(both) - 1), 0.3, axis=1)
        steepness = both[misfits.argmin()]
        if not steepness.min() > _EXPLAINED:
            break
    else:
        return z[:0]
    if misfits.min() < _EXACT:  # Then any that it does not explain is a strong sign.
        return highest(z, np.where(steepness < _EXPLAINED, -steepness, -np.inf), 4 * count)
    # Slopes that grow gentler with distance in every direction are only a heavy tail.
    trend = np.column_stack([np.ones(len(z)), np.log(main.distances(z) + 1)])
    oddness = np.log(np.nan_to_num(steepness).clip(1e-30, 1))
    oddness -= trend @ np.linalg.lstsq(trend, oddness)[0]
    odd = np.argsort(oddness)[: 4 * count]
    parted = landscape.height((z[odd] + main.summit) / 2) < heights[odd]
    return z[odd[np.argsort(~parted, kind="stable")[:count]]]


def _scattered(landscape: Landscape) -> Array:
    """Half from the prior, and half drawn in towards the main peak, on every scale."""
    main, rng, size = landscape.bases[0], landscape.rng, landscape.breadth
    z = rng.standard_normal((size, landscape.dimension))
    landscape.findings.prior_draws += size // 2
    least = np.minimum(2 * _NEAR / np.sqrt(main.distances(z) + 1), 1)
    shrinkage = np.where(np.arange(size) < size // 2, 1, least ** rng.random(size))
    return landscape.findings.symmetry.in_order(
        main.summit + shrinkage[:, None] * (z - main.summit)
    )


def plain_draws(landscape: Landscape, count: int) -> Array:
    """From the prior, with no choice among them: how often they meet shows how much is left."""
    z = landscape.rng.standard_normal((count, 100, landscape.dimension))
    z = landscape.findings.symmetry.in_order(z.reshape(-1, landscape.dimension))
    z = z[landscape.evaluator.allows(z)][:count]
    landscape.findings.prior_draws += len(z)
    return z


def like_images(landscape: Landscape, peak: Peak) -> tuple[Array, Array]:
    """The peak with signs flipped, or parameters of like priors swapped, if beyond a valley.

    To swap two components takes several such moves, such as their means and then the sign of their
    weight. So the best swap is built on for as long as that helps. It is given second if it has no
    valley but fits well, as between copies that nearly touch; that is no sign of a mode in itself.
    """
    summit, units = peak.summit, np.eye(landscape.dimension, dtype=bool)
    marks = landscape.evaluator.own(np.outer([-0.7, 1.1], np.ones(len(summit)))).T
    pairs = [(a, b) for a, b in combinations(range(len(summit)), 2) if (marks[a] == marks[b]).all()]
    flipped = np.where(np.vstack([units, units.any(axis=0)]), -summit, summit)
    # One parameter from another known peak, for when each of several may lie far out
    mixed = [
        np.where(units, other.summit, summit) for other in landscape.bases if other is not peak
    ]
    tried = [_screened(landscape, np.vstack([flipped, *mixed]))]
    moves, least = swaps(landscape, summit, pairs)[1], np.inf
    while len((latest := _screened(landscape, moves)).z):
        tried.append(latest)
        if not latest.steepness.min() < least:
            break
        base, least = latest.z[latest.steepness.argmin()], latest.steepness.min()
        unmoved = base == summit
        further = swaps(landscape, base, [pair for pair in pairs if unmoved[list(pair)].all()])[1]
        moves = np.vstack([further, np.where(units[unmoved], -base, base)])
    z, heights, steepness = map(np.concatenate, zip(*tried, strict=True))
    parted, gentle = np.zeros(len(z), dtype=bool), steepness < _GENTLE
    parted[gentle] = landscape.height((z[gentle] + summit) / 2) < heights[gentle]
    near_copy = (steepness == least) & (least < _NEAR_COPY) & ~parted
    return highest(z[parted], heights[parted], len(landscape.bases) + 1), z[near_copy]


def _screened(landscape: Landscape, z: Array) -> _Screened:
    """Those points that lie on no known peak."""
    findings = landscape.findings
    z = findings.symmetry.in_order(np.unique(z, axis=0))
    for known in findings.peaks:
        z = z[known.distances(findings.folding.aligned(z, known.summit[None])) > _FAR]
    heights = landscape.height(z)
    return _Screened(z, heights, _steepness(landscape, z, heights))


def coarse_scans(landscape: Landscape, points: int, count: int) -> Array:
    """The other maxima of ln L along each coordinate through the main peak.

    Steps grow from the peak's width to the prior's. So many more `points` are spread evenly.
    """
    main, rng, dimension = landscape.bases[0], landscape.rng, landscape.dimension
    widths = (np.linalg.pinv(main.axes) ** 2).sum(axis=0).clip(min=1) ** -0.5  # With the rest held
    sides = np.array([-1, 1])[:, None, None]
    reach = np.maximum(_EDGE - sides * main.summit[:, None], 1)
    powers = (np.arange(_SIDE) + rng.random((2, dimension, _SIDE))) / _SIDE
    near = np.minimum(_NEAR * widths[:, None], reach / 8)
    steps = np.hstack(list(sides * near * (reach / near) ** powers))
    even = ndtri((np.arange(points) + rng.random((dimension, points))) / max(points, 1))
    steps = np.sort(np.hstack([steps, even - main.summit[:, None], 0 * near[0]]))
    z = main.summit + steps[..., None] * np.eye(dimension)[:, None]
    values = np.full(steps.shape, main.log_likelihood)
    values[steps != 0] = landscape.log_likelihood(z[steps != 0])
    # A maximum counts if a valley lies between it and the peak, or if it is far higher.
    crossed = np.cumsum(valleys(values), axis=1)
    parted = crossed != crossed[steps == 0][:, None]
    parted |= values > main.log_likelihood + _FAR / 2
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=-np.inf)
    tops = parted & (values >= padded[:, :-2]) & (values >= padded[:, 2:])
    return highest(z[tops], (values + log_standard_normal(z))[tops], count)


def _steepness(landscape: Landscape, z: Array, heights: Array) -> Array:
    """The points' depths below the main peak, over those that a normal of its shape would have.

    It is low on the slopes of another mode, and negative above the peak.
    """
    main = landscape.bases[0]
    distances = main.distances(landscape.findings.folding.aligned(z, main.summit[None]))
    return (main.height - heights + 1) / (distances / 2 + 1)
