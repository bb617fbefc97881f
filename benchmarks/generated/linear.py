"""Linear models with normal noise, whose coefficients integrate exactly."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import stats

from benchmarks.generated.base import pick, span
from benchmarks.parts import stacked
from runners.arrays import Array, Parameters


def covariates(rng: Generator, size: int, terms: int) -> tuple[str, Array]:
    """Ones, then the powers of an x up to 3 widths off centre, or columns correlated to 0.999."""
    if terms <= 5 and pick(rng, True, False):
        x = rng.uniform(-0.5, 0.5, size) + rng.uniform(0, 3)
        return "polynomial", np.vander(x, terms, increasing=True)
    apart = span(rng, 0.001, 1)
    columns = np.sqrt(1 - apart) * rng.normal(size=(size, 1))
    columns = columns + np.sqrt(apart) * rng.normal(size=(size, terms - 1))
    return "correlated", np.column_stack([np.ones(size), columns])


def normal_priors(means: Array, sds: Array) -> dict[str, Any]:
    return {f"b{k}": stats.norm(*pair) for k, pair in enumerate(zip(means, sds, strict=True))}


def log_noise(residual: Array, sd: Array | float) -> Array:
    """Σ ln N(residual; 0, sd) along rows, with no more logarithms than `sd` has values."""
    scaled, log_sd = residual / sd, np.atleast_1d(np.log(sd))
    constant = log_sd.mean(axis=-1) + 0.5 * np.log(2 * np.pi)
    return -0.5 * np.vecdot(scaled, scaled) - residual.shape[-1] * constant


def linear_likelihood(y: Array, design: Array, sd: Array | float) -> Callable[[Parameters], Array]:
    return lambda p: log_noise(y - stacked(p, "b", design.shape[1]) @ design.T, sd)


def log_evidence(y: Array, design: Array, prior_sd: Array, noise: Array) -> Array:
    """ln Z under centred normal priors, for each row of `noise`, shape (rows, 1 or points).

    `design` may have one matrix for each row too. QR keeps the digits that very wide priors and
    nearly collinear columns would cost the normal equations.
    """
    size, terms = design.shape[-2:]
    rows = np.broadcast_shapes(noise.shape[:1], design.shape[:-2])
    system = np.zeros((*rows, size + terms, terms + 1))
    system[:, :size, :terms] = design * prior_sd / noise[..., None]
    system[:, :size, terms] = y / noise
    system[:, size:, :terms] = np.eye(terms)
    diagonal = np.abs(np.diagonal(np.linalg.qr(system, mode="r"), axis1=1, axis2=2))
    constant = size * (np.log(noise).mean(axis=1) + 0.5 * np.log(2 * np.pi))
    return -0.5 * diagonal[:, -1] ** 2 - np.log(diagonal[:, :-1]).sum(axis=1) - constant


def log_gain(gram: Sequence[Sequence[Any]], projections: Sequence[Any]) -> Array:
    """ln Z less ln L at zero, with N(0, 1) coefficients and unit noise, over whole grids at once.

    `gram` is the lower triangle of XᵀX and `projections` is Xᵀy; their entries broadcast.
    """
    matrix, right = [list(row) for row in gram], list(projections)
    explained: Any = 0.0
    determinant: Any = 1.0
    for k in range(len(right)):
        pivot = matrix[k][k] + 1
        explained, determinant = explained + right[k] ** 2 / pivot, determinant * pivot
        for i in range(k + 1, len(right)):
            ratio = matrix[i][k] / pivot
            right[i] = right[i] - ratio * right[k]
            for j in range(k + 1, i + 1):
                matrix[i][j] = matrix[i][j] - ratio * matrix[j][k]
    return 0.5 * (explained - np.log(determinant))
