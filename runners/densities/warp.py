"""A change of coordinates that straightens funnels and bananas.

A mixture can only tile the part of a funnel that it has draws from. A warp learns the trend, and
so reaches down the neck, where the walkers have not been.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runners.arrays import Array
from runners.optimise import triangular

_MOST_DRIVERS = 5
_LEAST_GAIN = 0.1  # In nats
_THIN = 0.05  # Of a coordinate's spread
_LEAST_SCORE = 25.0  # Five standard errors, since the draws are not quite independent.


@dataclass(frozen=True)
class Warp:
    """For each of K rungs, u = (M z − shift) / scale, where the last two depend on a few drivers.

    The a drivers themselves stay as they are, so the map has an explicit inverse.

    Attributes:
        drivers: (a,), their columns. With none the warp is the identity.
        moments: (K, 2, a), their means and standard deviations.
        mixing: (K, d, d), the matrices M, of determinant 1. They leave most coordinates alone.
        shifts: (K, terms, d), the coefficients of a polynomial in the drivers.
        log_scales: (K, terms, d), likewise of hyperbolas, which run on straight at both ends.
    """

    drivers: Array
    moments: Array
    mixing: Array
    shifts: Array
    log_scales: Array

    @classmethod
    def identity(cls, dimension: int) -> "Warp":
        trend = np.zeros((1, 1, dimension))
        return cls(
            np.zeros(0, dtype=int), np.zeros((1, 2, 0)), np.eye(dimension)[None], trend, trend
        )

    def straighten(self, z: Array) -> tuple[Array, Array]:
        """u at points z, (K, n, d), and ln |∂u/∂z|, (K, n)."""
        if not len(self.drivers):
            return z, np.zeros(z.shape[:-1])
        shift, log_scale = self._trend(z)
        return (z @ self.mixing.swapaxes(1, 2) - shift) * np.exp(-log_scale), -log_scale.sum(
            axis=-1
        )

    def bend(self, u: Array) -> Array:
        if not len(self.drivers):
            return u
        shift, log_scale = self._trend(u)
        return (shift + u * np.exp(log_scale)) @ self._unmixing

    @cached_property
    def _unmixing(self) -> Array:
        return np.linalg.inv(self.mixing).swapaxes(1, 2)

    def _trend(self, points: Array) -> tuple[Array, Array]:
        polynomials, hyperbolas = _features(_standard(points[..., self.drivers], self.moments))
        # The cap keeps a trend that is followed too far from flinging draws out of the prior.
        return polynomials @ self.shifts, (hyperbolas @ self.log_scales).clip(-25, 0.3)


def choose_drivers(z: Array, counts: Array) -> Array:
    """The coordinates, if any, on which the others' spread or curvature clearly depends."""
    weights, dimension = counts / counts.sum(), z.shape[1]
    z = z - weights @ z
    t = (z / np.sqrt(weights @ z**2 + 1e-28)).clip(-6, 6)
    root = np.sqrt(weights)[:, None]

    def residuals(features: Array, values: Array) -> Array:
        scaled = features * root
        gram = scaled.T @ scaled + 1e-12 * np.eye(features.shape[1])
        return values - features @ np.linalg.solve(gram, scaled.T @ (values * root))

    def log_volume(values: Array) -> float:
        """By QR, since a covariance would lose the thinnest directions to rounding."""
        return np.log(np.diag(triangular((values * root).T)) + 1e-13).sum()

    def gain(drivers: list[int]) -> float:
        """Roughly, the ln likelihood of a draw that a warp adds to a normal's, in nats."""
        polynomials, hyperbolas = _features(t[:, drivers])
        others = np.delete(t, drivers, axis=1)
        left = residuals(polynomials, others)
        bends = log_volume(residuals(polynomials[:, : 1 + len(drivers)], others)) - log_volume(left)
        log_sizes = np.log(np.abs(left) + 1e-14)
        trend = log_sizes - residuals(hyperbolas, log_sizes) - weights @ log_sizes
        numbers = (polynomials.shape[1] + hyperbolas.shape[1]) * others.shape[1]
        return bends + np.log1p(2 * weights @ trend**2).sum() / 2 - numbers / counts.sum()

    chosen: list[int] = []
    best = 0.0
    candidates = list(range(dimension))
    while len(chosen) < min(_MOST_DRIVERS, dimension - 1):
        gains = {index: gain([*chosen, index]) for index in candidates}
        winner, *candidates = sorted(gains, key=lambda index: -gains[index])[:12]
        if gains[winner] < best + _LEAST_GAIN:
            break
        chosen, best = [*chosen, winner], gains[winner]
    return np.array(chosen, dtype=int)


def fit_warp(z: Array, counts: Array, drivers: Array) -> Warp:
    """One rung's warp, by normal regression of each other coordinate's mean and ln spread.

    `counts` are weights in units of one independent draw.
    """
    weights = counts / counts.sum()
    means = weights @ z[:, drivers]
    moments = np.array([[means, np.sqrt(weights @ (z[:, drivers] - means) ** 2) + 1e-14]])
    polynomials, hyperbolas = _features(_standard(z[None][..., drivers], moments)[0])
    shifts, log_scales = (np.zeros((x.shape[1], z.shape[1])) for x in (polynomials, hyperbolas))
    mixing = _mixing(z, weights, polynomials, drivers)
    if len(drivers):
        z = z @ mixing.T
        projection = np.linalg.pinv((hyperbolas.T * weights) @ hyperbolas) @ (
            hyperbolas.T * weights
        )
        inverse_variances = np.ones_like(z) / (weights @ (z - weights @ z) ** 2 + 1e-28)
        for iteration in range(5):
            shifts = _regress(
                polynomials, z, counts[:, None] * inverse_variances, iteration in (2, 4)
            )
            squares = (z - polynomials @ shifts) ** 2 + 1e-28
            if iteration < 3:  # Regressing logarithms is safe from any start; 1.27 is −E ln χ²₁.
                log_scales = projection @ (np.log(squares) + 1.27) / 2
            else:  # Fisher scoring
                ratios = (squares * inverse_variances).clip(max=30)
                log_scales += (projection @ (ratios - 1) / 2).clip(-0.3, 0.3)
            inverse_variances = np.exp(-2 * (hyperbolas @ log_scales).clip(-25, 25))
        shifts[:, drivers] = log_scales[:, drivers] = 0
    return Warp(drivers, moments, mixing[None], shifts[None], log_scales[None])


def _mixing(z: Array, weights: Array, polynomials: Array, drivers: Array) -> Array:
    """Replaces each coordinate that the earlier ones all but fix by what they leave of it.

    A thin sheet bends across itself, which no single coordinate shows.
    """
    mixing, others = np.eye(z.shape[1]), np.setdiff1d(np.arange(z.shape[1]), drivers)
    if len(drivers) and len(z) > 2 * (len(others) + polynomials.shape[1]):
        columns = np.hstack([polynomials, z[:, others]]) * np.sqrt(weights)[:, None]
        factor = triangular(columns.T)[-len(others) :, -len(others) :]
        thin = np.diag(factor) < _THIN * np.linalg.norm(factor, axis=1)
        rows = np.diag(factor)[:, None] * np.linalg.inv(factor)
        mixing[np.ix_(others[thin], others)] = np.tril(rows)[thin]
    return mixing


def _regress(features: Array, z: Array, precisions: Array, prune: bool) -> Array:
    """Weighted least squares for each column of z.

    Pruning drops the terms that may be noise: followed down a funnel, they would miss its neck.
    """
    size = features.shape[1]
    products = (features[:, :, None] * features[:, None]).reshape(len(z), -1)
    normal = (precisions.T @ products).reshape(-1, size, size) * (1 + 1e-10 * np.eye(size))
    right = (precisions * z).T @ features
    kept = np.ones(right.shape, dtype=bool)
    for _ in range(size):
        inverse = np.linalg.inv(
            np.where(kept[:, None] & kept[:, :, None], normal, 0)
            + np.eye(size) * (~kept[:, None] + 1e-100)
        )
        coefficients = (inverse @ (right * kept)[..., None])[..., 0]
        scores = np.where(kept, coefficients**2 / np.diagonal(inverse, axis1=1, axis2=2), np.inf)
        weak = np.flatnonzero(scores[:, 1:].min(axis=1) < _LEAST_SCORE)
        if not (prune and len(weak)):
            break
        kept[weak, 1 + scores[weak, 1:].argmin(axis=1)] = False
    return coefficients.T


def _standard(drivers: Array, moments: Array) -> Array:
    return ((drivers - moments[:, :1]) / moments[:, 1:]).clip(-6, 6)


def _features(t: Array) -> tuple[Array, Array]:
    """The terms of the shift and of the ln scale, at standardised drivers (..., a)."""
    line = [np.ones((*t.shape[:-1], 1)), t]
    products = [t[..., i:] * t[..., i : i + 1] for i in range(t.shape[-1])]
    polynomials = np.concatenate([*line, *products, t * t * t], axis=-1)
    return polynomials, np.concatenate([*line, np.sqrt(1 + t * t)], axis=-1)
