"""Where the cut in an angle's chart runs through the posterior, the rest lies at its other end."""

import numpy as np
from scipy.special import ndtr

from runners.arrays import Array
from runners.modes.landscape import Landscape, highest
from runners.modes.peaks import Peak

_CUT_REACH = 2.5  # Standard deviations
_WHOLE_CIRCLE = 0.8  # A peak so wide, against the prior's 1, covers both ends already.
_CANDIDATES = 20  # Draws, which cost no calls, for each one that is taken across


def cuts(landscape: Landscape) -> Array:
    """Takes the draws nearest each cut across it. The audit takes up those that stand out."""
    if len(circles := landscape.findings.symmetry.circles):
        count = landscape.breadth // 4
        z = landscape.coverage.mixture.sample(_CANDIDATES * count, landscape.rng)[0]
        z = landscape.findings.folding.fold(z[np.isfinite(z).all(axis=1)])
        for column in circles:
            nearest = highest(z, np.abs(z[:, column]), count)
            nearest[:, column] *= -1
            landscape.log_likelihood(nearest)
    return np.empty((0, landscape.dimension))


def across_cuts(landscape: Landscape, peak: Peak) -> Array:
    """A start beyond each cut that the peak reaches."""
    circles = landscape.findings.symmetry.circles
    z, scales = peak.summit[circles], peak.scales[circles]
    reaches = _CUT_REACH * scales * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) > ndtr(-np.abs(z))
    starts = []
    for column in circles[reaches & (scales < _WHOLE_CIRCLE)]:
        # The other coordinates go where they lie at the cut.
        slope = peak.axes @ peak.axes[column] / peak.scales[column] ** 2
        side = np.copysign(1, peak.summit[column])
        starts.append(peak.summit + side * peak.scales[column] * slope)
        starts[-1][column] = -2 * side
    return np.reshape(starts, (-1, landscape.dimension))
