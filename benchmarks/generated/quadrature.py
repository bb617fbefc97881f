"""Integrals of exp(log_f) in one to three dimensions, each with an estimate of its error.

`log_f` takes one flat array for each variable.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.optimize import minimize

from benchmarks.generated.base import Truth
from runners.arrays import Array, log_sum_exp, normalised

LogFunction = Callable[..., Array]

CHUNK = 2048  # Points a call, which bounds the memory of a likelihood's arrays
NEGLIGIBLE = 25  # In the logarithm
MOST_CELLS = 20_000

_legendre = cache(leggauss)


def gauss(low: float, high: float, order: int) -> tuple[Array, Array]:
    """Gauss–Legendre nodes, and ln of their weights."""
    nodes, weights = _legendre(order)
    return low + (high - low) * (nodes + 1) / 2, np.log(weights * (high - low) / 2)


def midpoints(low: float, high: float, size: int) -> tuple[Array, Array]:
    """Even nodes and ln of their weights, corrected at the ends to be of fourth order."""
    step, weights = (high - low) / size, np.ones(size)
    weights[:3] = weights[:-4:-1] = np.array([26, 21, 25]) / 24
    return low + step * (np.arange(size) + 0.5), np.log(step * weights)


def compare(rough: float | Array, fine: float | Array) -> Truth:
    """The finer of two values, with their difference as its error."""
    return Truth(float(fine), abs(float(fine - rough)) + 1e-6)


def adaptive(log_f: LogFunction, edges: Sequence[Array], fineness: int) -> Truth:
    """Gauss rules of two orders on the cells between `edges`, halved until they agree.

    A cell is also halved while ln f is so steep in it that a peak could hide between the nodes.
    A needle under another peak's skirt shows no such sign: `edges` must resolve it.
    """
    size = len(edges)
    low, high = (_grid([axis[part] for axis in edges]) for part in (slice(-1), slice(1, None)))
    corners, width = _grid([np.arange(2)] * size), high - low
    total = error = -np.inf
    while 0 < len(low) < MOST_CELLS:
        rough, _ = _on_cells(log_f, low, width, 5 * fineness)
        fine, values = _on_cells(log_f, low, width, 7 * fineness)
        whole = np.logaddexp(total, log_sum_exp(fine))
        gap = np.abs(np.exp(fine - whole) - np.exp(rough - whole))
        rise = np.ptp(values.clip(min=-1e300), axis=1)
        could_matter = fine + rise / 4 > whole - NEGLIGIBLE
        split = (gap > 1e-6) | (could_matter & (rise > NEGLIGIBLE) & np.isfinite(fine))
        total = np.logaddexp.reduce(fine[~split], initial=total)
        error = np.logaddexp(error, whole + np.log(gap[~split].sum() + 1e-12))
        half = width[split, None] / 2
        low = (low[split, None] + half * corners).reshape(-1, size)
        width = np.repeat(half, len(corners), axis=1).reshape(-1, size)
    return Truth(float(total), np.inf if len(low) else float(np.exp(error - total)) + 1e-6)


def around_peak(log_f: LogFunction, start: Array, scales: Array, fineness: int) -> Truth:
    """For one smooth peak: the trapezoid rule on a whitened grid, stretched by sinh for tails."""
    found = minimize(lambda u: -log_f(*(start + scales * u)[:, None])[0], 0 * start)
    centre, shape = start + scales * found.x, np.diag(scales)

    def on_grid(nodes: int) -> tuple[Array, Array]:
        u = _grid([np.linspace(-3.6, 3.6, nodes)] * len(start))
        x = centre + 1.5 * np.sinh(u) @ shape.T
        volume = np.log(1.5 * np.cosh(u) * 7.2 / (nodes - 1)).sum(axis=1)
        return x, _evaluate(log_f, x) + volume + np.linalg.slogdet(shape)[1]

    for _ in range(3):
        x, terms = on_grid(21)
        covariance = np.cov(x.T, aweights=normalised(terms), ddof=0)
        shape = np.linalg.cholesky(covariance + 0.01 * shape @ shape.T)
    values = [log_sum_exp(on_grid(29 * fineness)[1])]
    for nodes in (41, 61, 91):
        values.append(log_sum_exp(on_grid(nodes * fineness)[1]))
        if abs(values[-1] - values[-2]) < 1e-4:
            break
    return compare(*values[-2:])


def _grid(axes: Sequence[Array]) -> Array:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def _evaluate(log_f: LogFunction, x: Array) -> Array:
    return np.concatenate([log_f(*x[at : at + CHUNK].T) for at in range(0, len(x), CHUNK)])


def _on_cells(log_f: LogFunction, low: Array, width: Array, order: int) -> tuple[Array, Array]:
    """ln of each cell's integral, and ln f at its nodes."""
    size = low.shape[1]
    nodes, log_weights = (np.array(list(product(x, repeat=size))) for x in gauss(0, 1, order))
    x = low[:, None] + width[:, None] * nodes
    values = _evaluate(log_f, x.reshape(-1, size)).reshape(len(low), -1)
    return log_sum_exp(values + log_weights.sum(axis=1), axis=1) + np.log(width).sum(axis=1), values
