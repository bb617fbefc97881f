"""Maxima and curvature of a function that is cheapest when called on many points at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array

Function = Callable[[Array], Array]
"""Points (n, d) → a ln density (n,), which may be −inf."""

_LENGTHS = np.array([8, 2.5, 1, 0.4, 0.1, 1e-2, 1e-4])  # Of the line search, in Newton steps
_DIFFERENCE = 1e-3  # Of a gradient, in standard deviations
_FIRST_STEP = 1e-5  # Steps grow from here, since a long one can leap over an oscillation.
_SLOWEST, _DEEP = 0.01, 100  # A share of the depth below the goal, which counts up to this
_LEAST_BEND = 0.01  # A second difference that stands well above a solver's noise


@dataclass(frozen=True)
class Maxima:
    """Points (s, d), their values (s,), and BFGS's standard deviations as columns (s, d, d).

    `converged`, (s,), is False where the iterations ran out.
    """

    points: Array
    values: Array
    axes: Array
    converged: Array


def bfgs(
    function: Function,
    starts: Array,
    free: Array,
    tolerance: float,
    iterations: int | None = None,
    axes: Array | None = None,
    goal: float = -np.inf,
) -> Maxima:
    """Maximise over the `free` coordinates, a mask like `starts`, from every start at once.

    The inverse Hessian is kept as a factor, and gradients are taken along its columns, so that
    neither scale nor correlation costs digits. `axes` are a first guess of it. A start is given up
    if at its present pace it would take a hundred steps to reach `goal`.
    """
    x, values = starts.copy(), function(starts)
    units = np.eye(x.shape[1])
    axes = units * widths(function, x, values, free)[:, None] if axes is None else axes.copy()
    active = np.flatnonzero(np.isfinite(values) & free.any(axis=1))
    slopes, moves = np.zeros((2, *x.shape))
    stalls = np.zeros(len(x), dtype=int)
    with np.errstate(all="ignore"):
        for _ in range(iterations or 60 + 6 * len(units)):
            if not len(active):
                break
            slope = _gradient(function, x[active], values[active], axes[active])
            update = bfgs_update(moves[active], slopes[active] - slope)
            axes[active] = axes[active] @ update
            slope = np.einsum("sij,si->sj", update, slope)
            direction = np.einsum("sij,sj->si", axes[active], slope)
            lengths = _LENGTHS / np.maximum(np.abs(direction).max(axis=1, keepdims=True), 1)
            trials = x[active, None] + lengths[..., None] * direction[:, None]
            found = function(trials.reshape(-1, x.shape[1])).reshape(lengths.shape)
            best = np.arange(len(active)), found.argmax(axis=1)
            gain = found[best] - values[active]
            rose = gain > 0
            moves[active] = np.where(rose[:, None], lengths[best][:, None] * slope, 0)
            x[active[rose]], values[active[rose]] = trials[best][rose], found[best][rose]
            slopes[active] = slope
            pace = np.maximum(tolerance, _SLOWEST * np.minimum(goal - values[active], _DEEP))
            stalls[active] = np.where(gain > pace, 0, stalls[active] + 1)
            # A steep slope that leads nowhere shows a stale shape: measure it again, once.
            stale = active[(stalls[active] == 1) & ((slope**2).sum(axis=1) > 1)]
            if len(stale):
                axes[stale] = (
                    units * widths(function, x[stale], values[stale], free[stale])[:, None]
                )
                moves[stale] = 0
            active = active[stalls[active] < 2]
    return Maxima(x, values, axes, ~np.isin(np.arange(len(x)), active))


def widths(function: Function, x: Array, values: Array, free: Array) -> Array:
    """At each point x, (s, d), 1/√|curvature| along each free coordinate, but at most 1."""
    steps, units = np.where(free, _FIRST_STEP, 0), np.eye(x.shape[1])
    point, axis = np.nonzero(np.isfinite(values)[:, None] & free)
    least = (1e-12 * np.abs(values)).clip(_LEAST_BEND, 1e90)  # Above rounding, too
    for _ in range(12):
        if not len(point):
            break
        step = steps[point, axis]
        offsets = step[:, None] * units[axis]
        sides = function(np.concatenate([x[point] + offsets, x[point] - offsets]))
        bend = np.abs(2 * values[point] - sides.reshape(2, -1).sum(axis=0)).clip(1e-200, 1e200)
        measured = (bend < 300 * least[point]) & ((bend > least[point]) | (step == 1))
        factor = np.where(measured, bend**-0.5, ((10 * least[point] / bend) ** 0.5).clip(1e-4, 300))
        steps[point, axis] = np.minimum(step * factor, 1)
        point, axis = point[~measured], axis[~measured]
    return steps


def _gradient(function: Function, x: Array, values: Array, axes: Array) -> Array:
    # Far down a slope, values are so large that a small step would be lost in their rounding.
    steps = np.maximum(_DIFFERENCE, 1e-11 * np.sqrt(np.abs(values)))[:, None]
    shifted = x[:, None] + steps[..., None] * axes.swapaxes(1, 2)
    rises = function(shifted.reshape(-1, x.shape[1])).reshape(len(x), -1) - values[:, None]
    return np.nan_to_num(rises / steps, posinf=0, neginf=0).clip(-1e100, 1e100)


def bfgs_update(move: Array, change: Array) -> Array:
    """The BFGS update of a unit factor, skipped where the curvature has the wrong sign."""
    product, length = np.einsum("si,si->s", move, change), np.einsum("si,si->s", move, move)
    rho = np.where(product > 1e-6 * length, 1 / product, 0)[:, None]
    row = np.nan_to_num(np.sqrt(rho / length[:, None]) * move - rho * change, posinf=0, neginf=0)
    return np.eye(move.shape[1]) + move[:, :, None] * row[:, None]


def quadratic(function: Function, x: Array, axes: Array, span: float) -> tuple[Array, Array] | None:
    """The gradient, (f,), and minus the Hessian, (f, f), at x in units of `axes`, (d, f).

    They come from steps `span` long. None if a step meets zero density.
    """
    rows, columns = np.triu_indices(axes.shape[1])
    steps = span / 2 * (axes[:, rows] + axes[:, columns]).T
    values = function(np.concatenate([x[None], x + steps, x - steps]))
    if not (values > -1e100).all():
        return None
    sums, (ahead, behind) = np.zeros((axes.shape[1],) * 2), values[1:].reshape(2, -1)
    sums[rows, columns] = sums[columns, rows] = (2 * values[0] - ahead - behind) * (2 / span) ** 2
    diagonal = np.diag(sums) / 4
    return (ahead - behind)[rows == columns] / (2 * span), (sums - diagonal - diagonal[:, None]) / 2


def principal_axes(
    function: Function, x: Array, axes: Array, span: float
) -> tuple[Array, Array] | None:
    """Better standard deviations at the maximum x than `axes`, from their `quadratic`.

    Also gives the Hessian's eigenvalues in units of `axes`, which are 1 if those were right.
    """
    if (measured := quadratic(function, x, axes, span)) is None:
        return None
    curvatures, vectors = np.linalg.eigh(measured[1])
    return axes @ (vectors / np.sqrt(np.maximum(np.abs(curvatures), 1e-8))), curvatures


def triangular(axes: Array) -> Array:
    """The Cholesky factor of axes × axesᵀ, without squaring their condition number."""
    upper = np.asarray(np.linalg.qr(axes.swapaxes(-1, -2), mode="r"))
    diagonal = np.diagonal(upper, axis1=-2, axis2=-1)[..., None]
    # A direction that rounding has flattened still needs a width.
    upper = np.copysign(1, diagonal) * upper + (diagonal == 0) * 1e-100 * np.eye(upper.shape[-1])
    return upper.swapaxes(-1, -2)
