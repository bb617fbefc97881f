"""Starts from a widened prior, for a mode in its tails that no slope leads to."""

import numpy as np

from runners.arrays import Array
from runners.modes.landscape import Landscape, highest

_DRAWS = 4  # In units of the breadth
_STARTS = 4
_WIDENING = 1.5, 5  # Further out, a draw is too unlikely to land near anything.
_BULK = 2.5  # Within so many standard deviations, draws from the prior itself search better.


def wide_draws(landscape: Landscape) -> Array:
    """Those of the highest likelihood, whatever their prior."""
    rng, size = landscape.rng, _DRAWS * landscape.breadth
    z = rng.uniform(*_WIDENING, (size, 1)) * rng.standard_normal((size, landscape.dimension))
    z = z.clip(*np.transpose([tail[[0, -1]] for tail in landscape.tails]))
    z = z[np.abs(z).max(axis=1) > _BULK]
    return highest(z, landscape.log_likelihood(z), _STARTS)
