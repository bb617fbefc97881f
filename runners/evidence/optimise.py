"""Maxima and curvature of a function that is cheapest when called on many points at once."""

from collections.abc import Callable

import numpy as np

from runners.arrays import Array

Function = Callable[[Array], Array]
"""Points (n, d) → values (n,), which may be −inf."""

_LENGTHS = np.array([6, 2, 1, 0.4, 0.1, 1e-2, 1e-3, 1e-5])
_DIFFERENCE = 1e-5
_SPAN = 0.15  # In standard deviations: wide enough for a likelihood in single precision.


def climb(
    function: Function,
    starts: Array,
    covariances: Array,
    calls: float,
    tolerance: float = 1e-5,
    iterations: int | None = None,
) -> tuple[Array, Array]:
    """BFGS from every start at once, within `calls`; returns the points reached and their values.

    `covariances`, (starts, d, d), are first guesses of the peaks' shapes. A coordinate whose
    variance is zero stays fixed.
    """
    x, inverse = starts.copy(), covariances.copy()
    values = function(x)
    calls -= len(x)
    active = np.flatnonzero(np.isfinite(values))
    slopes, moves = np.zeros_like(x), np.zeros_like(x)
    stalls = np.zeros(len(x), dtype=int)
    for _ in range(iterations or 60 + 6 * x.shape[1]):
        calls -= len(active) * (x.shape[1] + len(_LENGTHS))
        if not len(active) or calls < 0:
            break
        slope = _gradient(function, x[active], values[active], inverse[active])
        inverse[active] = _update(inverse[active], moves[active], slopes[active] - slope)
        direction = np.einsum("sij,sj->si", inverse[active], slope)
        direction /= np.maximum(np.abs(direction).max(axis=1, keepdims=True), 1)
        trials = x[active, None] + _LENGTHS[:, None] * direction[:, None]
        found = function(trials.reshape(-1, x.shape[1])).reshape(len(active), -1)
        best = np.arange(len(active)), found.argmax(axis=1)
        gain = found[best] - values[active]
        moves[active] = np.where(gain[:, None] > 0, trials[best] - x[active], 0)
        x[active] += moves[active]
        values[active] += gain.clip(min=0)
        slopes[active] = slope
        stalls[active] = np.where(gain > tolerance, 0, stalls[active] + 1)
        # After a dead end, forget what was learnt of the shape, and try once more.
        inverse[active[gain <= 0]] = 0.01 * covariances[active[gain <= 0]]
        active = active[stalls[active] < 2]
    return x, values


def _gradient(function: Function, x: Array, values: Array, inverse: Array) -> Array:
    steps = _DIFFERENCE * np.sqrt(np.diagonal(inverse, axis1=1, axis2=2).clip(0, 1))
    shifted = x[:, None] + steps[:, :, None] * np.eye(x.shape[1])
    rises = function(shifted.reshape(-1, x.shape[1])).reshape(x.shape) - values[:, None]
    with np.errstate(all="ignore"):
        return np.nan_to_num(rises / steps, posinf=0, neginf=0).clip(-1e100, 1e100)


def _update(inverse: Array, move: Array, change: Array) -> Array:
    """The BFGS update of inverse Hessians, skipped where the curvature has the wrong sign."""
    product = np.einsum("si,si->s", move, change)
    rho = np.divide(1, product, out=np.zeros_like(product), where=product > 1e-100)[:, None, None]
    left = np.eye(move.shape[1]) - rho * move[:, :, None] * change[:, None]
    return left @ inverse @ left.swapaxes(1, 2) + rho * move[:, :, None] * move[:, None]


class NoPeak(Exception):
    """A point is no smooth maximum. `bounded`: because the function ends right beside it."""

    def __init__(self, bounded: bool) -> None:
        self.bounded = bounded


def peak_covariance(function: Function, x: Array, scales: Array) -> Array:
    """The inverse of minus the Hessian at the maximum x, from rough widths `scales`."""
    height = function(x[None])[0]
    axes = np.diag(_widths(function, x, height, scales))
    rows, columns = np.triu_indices(len(x))
    for _ in range(2):  # The second pass steps along the peak's own axes, which is more exact.
        steps = _SPAN * (axes[rows] + axes[columns])
        drops = 2 * height - function(x + steps) - function(x - steps)
        if not np.isfinite(drops).all():
            raise NoPeak(bounded=True)
        sums = np.zeros((len(x), len(x)))
        sums[rows, columns] = sums[columns, rows] = drops / _SPAN**2
        diagonal = np.diag(sums) / 4
        values, vectors = np.linalg.eigh((sums - diagonal - diagonal[:, None]) / 2)
        axes = (vectors / np.sqrt(np.maximum(np.abs(values), 1e-8))).T @ axes
    if values.min() < 0.01:
        raise NoPeak(bounded=False)
    return axes.T @ axes


def _widths(function: Function, x: Array, height: float, scales: Array) -> Array:
    """The peak's standard deviation along each axis, with the other coordinates fixed."""
    steps, bounded = 0.1 * scales, False
    for _ in range(16):
        drops = 2 * height - function(x + np.diag(steps)) - function(x - np.diag(steps))
        good = (drops > 1e-3) & (drops < 0.1)
        if good.all():
            return steps / np.sqrt(drops)
        # Only a wall close by counts: on a flat top the steps grow until they meet one.
        bounded |= bool((np.isinf(drops) & (steps <= 0.1 * scales)).any())
        steps = np.where(good, steps, steps * np.sqrt(0.01 / drops.clip(1e-4, 4)))
    raise NoPeak(bounded)
