"""A Gaussian process through a ln density's known values, which stands in for it at no cost.

It only ever shapes a reference density: no estimate rests on it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, lapack
from scipy.optimize import minimize

from runners.arrays import Array

_MOST_POINTS = 1500  # The cost grows as their cube.
_ITERATIONS = 12
_JITTER = 1e-6


@dataclass(frozen=True)
class Surrogate:
    """Of coordinates u in which the density is about standard normal, fitted to what is not.

    The kernel is a quadratic plus a squared exponential with a length for each coordinate.

    Attributes:
        scales: ln of each length, of the squared exponential's amplitude, and of the noise.
        misfit: the rms error at the posterior's points, each predicted from the others.
    """

    points: Array
    coefficients: Array
    level: float
    scales: Array
    misfit: float

    def __call__(self, u: Array) -> Array:
        parts = np.array_split(u, 1 + len(u) // 200)
        fitted = [
            (_smooth(part, self.points, self.scales) + _quadratic(part, self.points))
            @ self.coefficients
            for part in parts
        ]
        return np.concatenate(fitted) + self.level - (u**2).sum(axis=1) / 2


def fit_surrogate(
    u: Array, values: Array, rng: np.random.Generator, scales: Array | None = None
) -> Surrogate | None:
    """To points (n, d), the newest last, from an earlier fit's `scales`. None if few are near."""
    dimension = u.shape[1]
    # In units of the depth at which the posterior thins out
    depths = (np.quantile(values, 0.99) - values).clip(min=0) / (dimension + 4)
    kept = np.flatnonzero((depths < 4) & ((u**2).sum(axis=1) < 20 * (dimension + 4)))
    if len(kept := kept[-_MOST_POINTS:]) < 4 * dimension:
        return None
    u, depths, y = u[kept], depths[kept], values[kept] + (u[kept] ** 2).sum(axis=1) / 2
    level = float(np.median(y))
    # Deep points only need to be deep, and so may be fitted loosely (Li et al. 2023).
    y, looseness = y - level, 1 + 100 * depths**4
    some = rng.permutation(len(u))[: 200 + 20 * dimension]
    scales = _likeliest_scales(u[some], y[some], looseness[some], scales)
    covariance = _smooth(u, u, scales) + _quadratic(u, u) + np.diag(_noise(scales, looseness))
    inverse = _inverse(covariance)[0]
    coefficients = inverse @ y
    left_out = coefficients / np.diag(inverse)  # Rasmussen & Williams 2006, Eq. 5.12
    misfit = np.sqrt(np.average(left_out**2, weights=1 / looseness))
    return Surrogate(u, coefficients, level, scales, float(misfit))


def _likeliest_scales(u: Array, y: Array, looseness: Array, start: Array | None) -> Array:
    dimension, quadratic = u.shape[1], _quadratic(u, u)
    usual = np.log(np.append(np.full(dimension, 2 * dimension**0.5), [3, 0.05]))

    def cost(scales: Array) -> tuple[float, Array]:
        """Minus ln of the marginal likelihood, with a weak prior, and its gradient."""
        smooth, noise = _smooth(u, u, scales), _noise(scales, looseness)
        inverse, log_determinant = _inverse(smooth + quadratic + np.diag(noise))
        solved = inverse @ y
        slope = inverse - np.outer(solved, solved)
        smooth *= slope
        lengths = smooth.sum(axis=1) @ u**2 - (u * (smooth @ u)).sum(axis=0)
        lengths /= np.exp(2 * scales[:-2])
        gradient = np.append(lengths, [smooth.sum(), np.diag(slope) @ (noise - _JITTER)])
        offsets = scales - usual
        return (y @ solved + log_determinant + offsets @ offsets) / 2, gradient + offsets

    bounds = np.column_stack([usual - 3, usual + 3])
    start = usual if start is None else start
    options = {"maxfun": _ITERATIONS, "maxiter": _ITERATIONS}
    return minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def _smooth(a: Array, b: Array, scales: Array) -> Array:
    a, b = a / np.exp(scales[:-2]), b / np.exp(scales[:-2])
    exponent = a @ b.T
    exponent -= (a**2).sum(axis=1)[:, None] / 2 - 2 * scales[-2]
    exponent -= (b**2).sum(axis=1) / 2
    return np.exp(exponent.clip(min=-100, out=exponent), out=exponent)


def _quadratic(a: Array, b: Array) -> Array:
    return (3 + 0.3 * a @ b.T) ** 2


def _noise(scales: Array, looseness: Array) -> Array:
    return np.exp(2 * scales[-1]) * looseness + _JITTER


def _inverse(covariance: Array) -> tuple[Array, float]:
    """With ln of the covariance's determinant."""
    factor = cho_factor(covariance, lower=True, overwrite_a=True, check_finite=False)[0]
    log_determinant, lower = 2 * np.log(np.diag(factor)).sum(), lapack.dpotri(factor, lower=1)[0]
    return np.tril(lower) + np.tril(lower, -1).T, float(log_determinant)
