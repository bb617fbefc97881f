"""How a series scatters about its law.

Residuals have shape (draws, rows), and each parameter (draws, 1).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy  # Its `stats` loads on first use.

from runners.arrays import Array
from runners.errors import ModelError
from runners.priors import Distribution, Prior
from runners.problems.hyperparameters import Hyperparameters, positive

ERROR_MODELS = ("unit", "normalised", "scatter", "ar1")

Values = Mapping[str, Any]


def noise_priors(error_model: str, prior: Hyperparameters) -> dict[str, Prior]:
    if error_model not in ERROR_MODELS:
        raise ModelError(f"Unknown error model '{error_model}'. Known: {', '.join(ERROR_MODELS)}.")
    priors: dict[str, Prior] = {}
    if error_model in ("scatter", "ar1"):
        scale = positive(prior, "scatter_scale", 20.0)
        priors["sigma"] = Distribution(scipy.stats.halfnorm, 0, scale)
    if error_model == "ar1":
        priors["rho"] = Distribution(scipy.stats.uniform, 0, 1)
    return priors


class Independent:
    """Normal residuals, with standard deviation `sigma` or, where there is none, 1."""

    def log_likelihood(self, residual: Array, p: Values) -> Array:
        variance = np.ravel(p.get("sigma", 1.0)) ** 2
        squares = np.vecdot(residual, residual)
        return -0.5 * (squares / variance + residual.shape[1] * np.log(2 * np.pi * variance))

    def pointwise(self, residual: Array, p: Values) -> Array:
        return _log_normal(residual, p.get("sigma", 1.0) ** 2)

    def draw(self, size: int, p: Values, rng: np.random.Generator) -> Array:
        return rng.normal(0, p.get("sigma", 1.0), size)


class Autoregressive:
    """Stationary normal residuals with standard deviation `sigma`.

    Two that lie k steps apart have correlation `rho`^k. A step is the series' median spacing, so
    a gap weakens the correlation across it.
    """

    def __init__(self, time: Array) -> None:
        spacing = np.diff(time)
        if not len(spacing) or not (spacing > 0).all():
            raise ModelError(
                "ar1 needs two or more rows in order of time, with no time repeated. In a "
                "forecast, give the future rows later times than the present ones."
            )
        # The first row has nothing before it. An even series has just one other lag.
        lags = np.r_[np.inf, (spacing / np.median(spacing)).round(6)]
        self._lags, self._lag_of_row, self._counts = np.unique(
            lags, return_inverse=True, return_counts=True
        )

    def log_likelihood(self, residual: Array, p: Values) -> Array:
        correlation, variance = self._steps(p)
        squares = np.square(self._innovations(residual, correlation))
        squares = np.vecdot(squares, (1 / variance).take(self._lag_of_row, axis=1))
        return -0.5 * (squares + np.log(2 * np.pi * variance) @ self._counts)

    def pointwise(self, residual: Array, p: Values) -> Array:
        """Each row given all the others, from the tridiagonal precision matrix."""
        correlation, variance = self._steps(p)
        precision = 1 / variance[:, self._lag_of_row]
        pull = self._innovations(residual, correlation) * precision
        following = correlation[:, self._lag_of_row[1:]]
        pull[:, :-1] -= following * pull[:, 1:]
        precision[:, :-1] += following**2 * precision[:, 1:]
        return _log_normal(pull / precision, 1 / precision)

    def draw(self, size: int, p: Values, rng: np.random.Generator) -> Array:
        correlation, variance = (values[self._lag_of_row] for values in self._steps(p))
        residual = rng.normal(0, np.sqrt(variance), size)
        for row in range(1, size):
            residual[row] += correlation[row] * residual[row - 1]
        return residual

    def _steps(self, p: Values) -> tuple[Array, Array]:
        """For each lag, the correlation with the row before and the variance left given it."""
        correlation = np.minimum(p["rho"], 1 - 1e-12) ** self._lags
        return correlation, p["sigma"] ** 2 * (1 - correlation**2)

    def _innovations(self, residual: Array, correlation: Array) -> Array:
        expected = correlation.take(self._lag_of_row, axis=1)
        expected[:, 1:] *= residual[:, :-1]
        return np.subtract(residual, expected, out=expected)


def _log_normal(residual: Array, variance: Any) -> Array:
    return -0.5 * (residual**2 / variance + np.log(2 * np.pi * variance))
