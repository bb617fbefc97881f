"""Array types, and sums in logarithms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Parameters = Mapping[str, Array]
"""Parameter name → its value in each of n draws."""


def log_sum_exp(values: Array, axis: int | None = None) -> Array:
    """ln Σ exp(values). Several times faster than SciPy's, which the sampler would feel."""
    peak = np.max(values, axis=axis, keepdims=True)
    shifted = np.asarray(values - np.where(np.isfinite(peak), peak, 0.0))
    np.exp(np.maximum(shifted, -200, out=shifted), out=shifted)  # Underflow is slow.
    return np.log(shifted.sum(axis=axis)) + np.squeeze(peak, axis=axis)


def normalised(log_weights: Array) -> Array:
    """Weights that sum to one."""
    return np.exp(log_weights - log_sum_exp(log_weights))


def effective_size(weights: Array) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights))


def resample(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """Indices drawn by systematic resampling, in random order."""
    cumulative = np.cumsum(weights)
    positions = (rng.random() + np.arange(size)) * (cumulative[-1] / size)
    return rng.permutation(np.searchsorted(cumulative, positions).clip(max=len(weights) - 1))


def count_draws(parameters: Parameters) -> int:
    """How many draws there are. A model with no parameter has just one."""
    return len(next(iter(parameters.values()))) if parameters else 1


def repeated(point: Mapping[str, float], size: int) -> dict[str, Array]:
    return {name: np.full(size, value) for name, value in point.items()}


def with_fixed(parameters: Parameters, fixed: Mapping[str, float]) -> Parameters:
    """The draws as a user's functions get them."""
    return {**parameters, **repeated(fixed, count_draws(parameters))}


def select(parameters: Parameters, index: Any) -> dict[str, Array]:
    """The draws at `index`."""
    return {name: values[index] for name, values in parameters.items()}


def log_standard_normal(z: Array) -> Array:
    """The prior's ln density at latent coordinates of shape (..., dimension)."""
    return -0.5 * (np.einsum("...i,...i->...", z, z) + z.shape[-1] * np.log(2 * np.pi))


def log_power(beta: Array | float, log_likelihood: Array) -> Array:
    """ln L^β, where 0⁰ = 1: the prior includes the places of zero likelihood."""
    with np.errstate(invalid="ignore"):
        return np.where(np.asarray(beta) > 0, beta * log_likelihood, 0.0)
