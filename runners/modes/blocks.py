"""A few coordinates drawn afresh from their prior, with the rest held in a known mode."""

import numpy as np

from runners.arrays import Array
from runners.modes.landscape import Landscape, highest

_LOOSE = 0.3  # A width, against the prior's 1, that shows the data to say little
_STARTS = 2
_SUBSET_DRAWS = 3  # In units of the breadth


def blocks(landscape: Landscape) -> Array:
    """Blocks are the interchangeable components, and all the loosely held coordinates as one.

    Those are what a component that fits nothing leaves: a line with no height has any place.
    """
    _subsets(landscape)
    base, starts = landscape.bases[0], [np.empty((0, landscape.dimension))]
    families = landscape.findings.symmetry.families
    components = [block for family in families for block in family.blocks]
    for columns in [*components, np.flatnonzero(base.scales > _LOOSE)]:
        if 1 < len(columns) < landscape.dimension:
            z = np.tile(base.summit, (landscape.breadth, 1))
            z[:, columns] = landscape.rng.standard_normal((len(z), len(columns)))
            starts.append(highest(z, landscape.log_likelihood(z), _STARTS))
    return np.concatenate(starts)


def _subsets(landscape: Landscape) -> None:
    """Pairs and triples, from all over the posterior. The audit takes up those that stand out.

    They favour coordinates that are loose and trade against each other, as a ridge's do.
    """
    base, rng, dimension = landscape.bases[0], landscape.rng, landscape.dimension
    if dimension < 3:
        return
    z = landscape.coverage.mixture.sample(_SUBSET_DRAWS * landscape.breadth, rng)[0]
    # Onto the base's own copy, whose covariance is the one at hand.
    z = landscape.findings.folding.aligned(z[np.isfinite(z).all(axis=1)], base.summit[None])
    odds = np.abs(base.axes @ base.axes.T) + 0.1 * np.outer(base.scales, base.scales)
    odds = np.sqrt(odds * (1 - np.eye(dimension))) + 1e-300
    first, second = np.divmod(
        rng.choice(odds.size, len(z), p=(odds / odds.sum()).ravel()), dimension
    )
    third = np.where(rng.random(len(z)) < 0.5, first, rng.permutation(second))
    for columns in (first, second, third):
        z[np.arange(len(z)), columns] = rng.standard_normal(len(z))
    landscape.log_likelihood(z)
