"""A change of coordinates that straightens funnels and bananas.

A mixture can only tile the part of a funnel that it has draws from. A warp learns the trend, and
so reaches down the neck, where the walkers have not been.
"""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array

_MOST_DRIVERS = 3
_LEAST_GAIN = 0.05  # In nats
_LEAST_SCORE = 25.0  # Five standard errors, since the draws are not quite independent.


@dataclass(frozen=True)
class Warp:
    """For each of K rungs, u = (z − shift) / scale, which depend on a few driving coordinates.

    The a drivers themselves stay as they are, so the map has an explicit inverse.

    Attributes:
        drivers: (a,), their columns. With none the warp is the identity.
        moments: (K, 2, a), their means and standard deviations.
        shifts: (K, 1 + 2a, d), the coefficients of a quadratic in each driver.
        log_scales: (K, 1 + 2a, d), likewise of a hyperbola, which runs on straight at both ends.
    """

    drivers: Array
    moments: Array
    shifts: Array
    log_scales: Array

    def straighten(self, z: Array) -> tuple[Array, Array]:
        """u at points z, (K, n, d), and ln |∂u/∂z|, (K, n)."""
        if not len(self.drivers):
            return z, np.zeros(z.shape[:-1])
        shift, log_scale = self._trend(z)
        return (z - shift) * np.exp(-log_scale), -log_scale.sum(axis=-1)

    def bend(self, u: Array) -> Array:
        if not len(self.drivers):
            return u
        shift, log_scale = self._trend(u)
        return shift + u * np.exp(log_scale)

    def _trend(self, points: Array) -> tuple[Array, Array]:
        parabolas, hyperbolas = _features(points[..., self.drivers], self.moments)
        # The cap keeps a trend that is followed too far from flinging draws out of the prior.
        return parabolas @ self.shifts, (hyperbolas @ self.log_scales).clip(-25, 0.3)


def choose_drivers(z: Array, weights: Array) -> Array:
    """The coordinates, if any, on which the others' spread or curvature clearly depends."""
    weights = weights / weights.sum()

    def standard(x: Array) -> Array:
        x = x - weights @ x
        return x / np.sqrt(weights @ x**2 + 1e-300)

    t = standard(z)
    spread = (t.T * weights) @ standard(np.log(np.abs(t) + 0.02))
    curve = (standard(t * t).T * weights) @ t
    gains = (spread**2 + curve**2 / 2) * (1 - np.eye(z.shape[1]))
    gains = gains.sum(axis=1) - 1.5 * z.shape[1] * (weights @ weights)
    best = np.argsort(-gains)[: min(_MOST_DRIVERS, z.shape[1] // 2)]
    return best[gains[best] > max(_LEAST_GAIN, gains.max() / 3)]


def fit_warp(z: Array, counts: Array, drivers: Array) -> Warp:
    """One rung's warp, by normal regression of each other coordinate's mean and ln spread.

    `counts` are weights in units of one independent draw.
    """
    weights = counts / counts.sum()
    means = weights @ z[:, drivers]
    moments = np.array([[means, np.sqrt(weights @ (z[:, drivers] - means) ** 2) + 1e-14]])
    shifts, log_scales = np.zeros((2, 1 + 2 * len(drivers), z.shape[1]))
    if len(drivers):
        parabolas, hyperbolas = (part[0] for part in _features(z[None][..., drivers], moments))
        projection = np.linalg.pinv((hyperbolas.T * weights) @ hyperbolas) @ (
            hyperbolas.T * weights
        )
        inverse_variances = np.ones_like(z) / (weights @ (z - weights @ z) ** 2 + 1e-28)
        for iteration in range(5):
            shifts = _regress(parabolas, z, counts[:, None] * inverse_variances, iteration > 1)
            squares = (z - parabolas @ shifts) ** 2 + 1e-28
            if iteration < 3:  # Regressing logarithms is safe from any start; 1.27 is −E ln χ²₁.
                log_scales = projection @ (np.log(squares) + 1.27) / 2
            else:  # Fisher scoring
                ratios = (squares * inverse_variances).clip(max=30)
                log_scales += (projection @ (ratios - 1) / 2).clip(-0.3, 0.3)
            inverse_variances = np.exp(-2 * (hyperbolas @ log_scales).clip(-25, 25))
        shifts[:, drivers] = log_scales[:, drivers] = 0
    return Warp(drivers, moments, shifts[None], log_scales[None])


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


def _features(drivers: Array, moments: Array) -> tuple[Array, Array]:
    t = ((drivers - moments[:, :1]) / moments[:, 1:]).clip(-6, 6)
    line = [np.ones((*t.shape[:-1], 1)), t]
    return np.concatenate([*line, t * t], axis=-1), np.concatenate(
        [*line, np.sqrt(1 + t * t)], axis=-1
    )
