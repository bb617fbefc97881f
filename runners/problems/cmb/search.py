"""The highest point of a function of an axis, which may have many peaks and narrow ones."""

from collections.abc import Callable
from functools import cache

import numpy as np

from runners.arrays import Array
from runners.priors.angles import unit_vectors

Objective = Callable[[Array, Array], Array]
"""Longitudes and latitudes in degrees → values."""

_POINTS_PER_MULTIPOLE = 250  # The grid is 4° for l ≤ 5.
_PEAKS = 8
_HALVINGS = 11
_STENCIL = np.mgrid[-1:1:5j, -1:1:5j].reshape(2, -1).T


def best_axis(objective: Objective, highest_multipole: int) -> tuple[float, float]:
    """Longitude in [0, 360) and latitude ≥ 0 of the maximum, to about 0.001°.

    The highest peaks of a grid are each refined, since a narrow one looks low on the grid.
    """
    grid, neighbours = _grid(_POINTS_PER_MULTIPOLE * max(highest_multipole, 5))
    values = objective(*_angles(grid))
    peaks = np.flatnonzero(values >= values[neighbours].max(axis=0))
    axes = grid[peaks[np.argsort(-values[peaks])[:_PEAKS]]]
    offsets = _STENCIL @ np.linalg.svd(axes[:, None])[2][:, 1:]  # in each tangent plane
    reach = np.sqrt(2 * np.pi / len(grid))
    for _ in range(_HALVINGS):
        trials = axes[:, None] + reach * offsets
        values = objective(*_angles(trials.reshape(-1, 3))).reshape(len(axes), -1)
        axes, heights = trials[np.arange(len(axes)), values.argmax(axis=1)], values.max(axis=1)
        # A peak cannot catch up once it is further behind than it varies over the stencil.
        contending = 2 * heights - values.min(axis=1) >= heights.max()
        axes, offsets, reach = axes[contending], offsets[contending], reach / 2
    best = axes[heights[contending].argmax()]
    longitude, latitude = _angles(np.copysign(1, best[2]) * best[None])
    return float(longitude[0] % 360), float(latitude[0])


def _angles(vectors: Array) -> tuple[Array, Array]:
    x, y, z = vectors.T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def lattice(size: int) -> tuple[Array, Array]:
    """Longitudes and latitudes of a Fibonacci lattice on the northern hemisphere."""
    steps = np.arange(size) + 0.5
    return steps * 180 * (3 - np.sqrt(5)), np.degrees(np.arcsin(steps / size))


@cache
def _grid(size: int) -> tuple[Array, Array]:
    """The lattice as vectors, and each point's nearest four as axes."""
    grid = unit_vectors(*lattice(size))
    return grid, np.argpartition(-np.abs(grid @ grid.T), 5, axis=1)[:, :5].T.copy()
