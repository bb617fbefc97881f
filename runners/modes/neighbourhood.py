"""Draws about a peak on scales that its own samples never visit."""

import numpy as np

from runners.arrays import Array
from runners.modes.landscape import Landscape

_STRETCH = 10
_MOST_DRAWS = 16  # In units of the breadth


def neighbourhood(landscape: Landscape) -> Array:
    """Gives no starts: the audit sees every point, and takes up those that stand out.

    In many dimensions the posterior's draws keep to a thin shell, and pass by a narrow peak
    that lies inside it. The more dimensions, the fewer directions lead to one.
    """
    base, dimension = landscape.bases[0], landscape.dimension
    size = int(landscape.breadth * np.clip((dimension / 5) ** 2, 1, _MOST_DRAWS))
    scales = _STRETCH ** landscape.rng.uniform(-1, 0.3, (size, 1))
    noise = landscape.rng.standard_normal((size, dimension))
    landscape.log_likelihood(base.summit + scales * noise @ base.axes.T)
    return np.empty((0, dimension))
