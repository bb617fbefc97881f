"""Where a table of quantiles ends, and the power laws that continue it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from runners.arrays import Array
from runners.priors.limits import HUGE, TINY

LogDensity = Callable[[Array], Array]

_DISTANCES = 4.0 ** np.arange(np.ceil(np.log2(TINY) / 2), np.log2(HUGE) / 2)
# A table stops this many floats short of a bound: nearer, distances to it have too few digits.
_MARGIN = 2.0**16
# ln of the tail probability at which a table ends, near z = 41.
_LAST_TAIL = -850.0
# A density that vanishes with this little mass left, or at this extreme a distance, has
# under- or overflowed. Otherwise its author has cut it off.
_LOG_NEGLIGIBLE, _LOG_EXTREME = np.log(1e-100), np.log(1e30)
# Slopes of ln density that agree this well belong to one power law.
_SAME_SLOPE = 1e-11
# Grid points of a power law that stay in the table, in case a feature lies between them.
_OVERLAP = 10
# Zooming in this often, on this many points, comes close to the spacing of floats.
_ZOOMS, _ZOOM_POINTS = 10, 33


@dataclass(frozen=True)
class Tail:
    """Beyond `start`, the probability left is a power of the distance from `origin`."""

    start: float
    origin: float = 0.0
    power: float = np.inf
    log_mass: float = -np.inf

    def quantile(self, depth: Array, log_total: float) -> Array:
        """The value beyond which lies the probability that a normal has beyond `depth`."""
        if self.log_mass == -np.inf:
            return np.full(len(depth), self.start)
        fall = log_ndtr(-depth) + log_total - self.log_mass
        return self.origin + (self.start - self.origin) * np.exp(fall / self.power)


def outline(
    log_density: LogDensity, low: float, high: float, landmarks: Array
) -> tuple[Array, Tail, Tail]:
    """A first grid over the density, at every scale, and the tails on either side of it."""
    about_zero = _DISTANCES[_DISTANCES > 1e-2] if low < 0 < high else np.empty(0)
    margins = np.nan_to_num(_MARGIN * np.spacing(np.abs([low, high])))
    first, last = low + margins[0], high - margins[1]
    pieces = [low + _DISTANCES, high - _DISTANCES, about_zero, -about_zero, landmarks]
    grid = np.unique(np.concatenate([*pieces, [0, (low + high) / 2]]))
    grid = grid[(grid > first) & (grid < last)]
    densities = log_density(grid)
    core = np.flatnonzero(np.isin(grid, landmarks) & np.isfinite(densities))
    if not len(core):
        masses = densities + np.log(np.gradient(grid))
        # A mass far above 1 comes of an overflow inside the density.
        best = np.argmax(np.where(masses < _LOG_EXTREME, masses, -np.inf))
        if -np.inf < masses[best] < _LOG_NEGLIGIBLE and 0 < best < len(grid) - 1:
            return outline(
                log_density, low, high, _summit(log_density, *grid[best - 1 : best + 2 : 2])
            )
        core = np.array([best])
    left, right = slice(core[0], None, -1), slice(core[-1], None)
    centre = grid[core[len(core) // 2]]
    lower = _tail(log_density, grid[left], densities[left], low, centre)
    upper = _tail(log_density, grid[right], densities[right], high, centre)
    inner = grid[(grid > lower.start) & (grid < upper.start)]
    return np.concatenate([[lower.start], inner, [upper.start]]), lower, upper


def _summit(log_density: LogDensity, low: float, high: float) -> Array:
    """The place of a peak that is too narrow for the grid."""
    for _ in range(_ZOOMS):
        trial = np.linspace(low, high, _ZOOM_POINTS)
        best = 1 + np.argmax(log_density(trial[1:-1]))
        low, high = trial[best - 1], trial[best + 1]
    return trial[[best]]


def _tail(
    log_density: LogDensity, points: Array, densities: Array, bound: float, centre: float
) -> Tail:
    """`points` lead outwards from the bulk to the `bound`."""
    origin = bound if np.isfinite(bound) else centre

    def log_distance(x: Array) -> Array:
        return np.log(np.abs(x - origin))

    def count_usable(x: Array, log_f: Array) -> int:
        subnormal = (log_f < np.log(np.finfo(float).tiny)) & (np.log(np.exp(log_f)) == log_f)
        usable = (log_f + log_distance(x) > _LAST_TAIL) & ~subnormal
        return 1 + int(np.cumprod(usable[1:]).sum())

    def power_law(x: Array, log_f: Array) -> Tail:
        """From the first of two points, with the slope between them."""
        log_d = log_distance(x)
        power = 1 + (log_f[1] - log_f[0]) / np.log((x[1] - origin) / (x[0] - origin))
        proper = power > 0 if np.isfinite(bound) else power < 0
        log_mass = log_f[0] + log_d[0] - np.log(np.abs(power)) if proper else np.inf
        return Tail(x[0], origin, power, log_mass)

    count = count_usable(points, densities)
    log_d = log_distance(points[:count])
    slopes = np.diff(densities[:count]) / np.diff(log_d)
    steady = np.abs(np.diff(slopes)) < _SAME_SLOPE * (1 + np.abs(slopes[1:]))
    if steady.any():
        stop = np.flatnonzero(steady)[-1] + 1
        start = stop - int(np.cumprod(steady[:stop][::-1]).sum()) + _OVERLAP
        if start < stop and (stop + 2 == len(points) or abs(log_d[stop]) > _LOG_EXTREME):
            pair = [start, (start + stop + 1) // 2]
            return power_law(points[pair], densities[pair])

    end, density = points[count - 1], densities[count - 1]
    if count < len(points):
        outside = points[count]
        for _ in range(_ZOOMS):
            trial = np.linspace(end, outside, _ZOOM_POINTS)
            found = log_density(trial)
            count = min(count_usable(trial, found), len(trial) - 1)
            end, outside, density = trial[count - 1], trial[count], found[count - 1]
        log_end = log_distance(end)
        if density + log_end > _LOG_NEGLIGIBLE and not abs(log_end) > _LOG_EXTREME:
            return Tail(end)
    inwards = centre - end
    step = np.copysign(min(abs(end - origin), abs(inwards) or np.inf), inwards or end - origin)
    pair_of_points = np.array([end, end + step / 64])
    tail = power_law(pair_of_points, log_density(pair_of_points))
    # A density that has lost its digits can seem to stop falling.
    lost = tail.log_mass == np.inf and density + log_distance(end) < _LOG_NEGLIGIBLE
    return Tail(end) if lost else tail
