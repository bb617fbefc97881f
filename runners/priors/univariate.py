"""Priors of one parameter."""

from collections.abc import Callable, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr, ndtri_exp

from runners.arrays import Array
from runners.priors.base import Prior

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
_FAR_TAIL, _FAR_TERMS = 1e-12, 2000

# Standardised quantile (of z) and ln density of the commonest families. They are exact in the
# far tails, and skip SciPy's argument handling, which costs more than a cheap likelihood.
_CLOSED_FORMS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "norm_gen": (lambda z: z, lambda x: -0.5 * x * x - _LOG_ROOT_TWO_PI),
    "uniform_gen": (ndtr, lambda x: np.where((x >= 0) & (x <= 1 + 1e-12), 0.0, -np.inf)),
    "expon_gen": (lambda z: -log_ndtr(-z), lambda x: np.where(x >= 0, -x, -np.inf)),
    "halfnorm_gen": (
        lambda z: np.where(
            z < -5, ndtr(z) * np.sqrt(np.pi / 2), -ndtri_exp(log_ndtr(-z) - np.log(2))
        ),
        lambda x: np.where(x >= 0, np.log(2) - 0.5 * x * x - _LOG_ROOT_TWO_PI, -np.inf),
    ),
}


class Distribution(Prior):
    """A SciPy family with its arguments: `Distribution(stats.norm, loc, scale)`.

    It means the same as the frozen `stats.norm(loc, scale)`, and is far quicker to make, which
    matters in a conditional prior. Arguments may be arrays with one value for each draw.
    """

    def __init__(self, family: Any, *arguments: ArrayLike, **keywords: ArrayLike) -> None:
        self.family, self.arguments, self.keywords = family, arguments, keywords
        self.discrete = not hasattr(family, "pdf")
        self._closed_form = _CLOSED_FORMS.get(type(family).__name__)

    @cached_property
    def _placement(self) -> tuple[Array, Array]:
        return _location_and_scale(*self.arguments, **self.keywords)

    def transform(self, z: Array) -> Array:
        z = z[:, 0]
        if self._closed_form:
            loc, scale = self._placement
            return (loc + scale * self._closed_form[0](z))[:, None]
        # Each half goes through its own tail's function, which keeps its precision there.
        tail, values = ndtr(-np.abs(z)), np.empty(len(z))
        if self.discrete:  # At 0 a discrete quantile lies outside the support.
            tail = np.maximum(tail, 1e-300)
        for half, method in ((z < 0, "ppf"), (z >= 0, "isf")):
            values[half] = self._call(method, tail[half], half)
        if self.discrete and (far := (z > 0) & (tail < _FAR_TAIL)).any():
            values[far] = self._far_quantile(tail[far], far, values[far])
        elif (lost := np.isposinf(values)).any():
            # A vague prior, such as InvGamma(0.001, 0.001), has mass beyond the largest float.
            beyond = self._call("sf", np.full(lost.sum(), 1e300), lost) > tail[lost]
            values[lost] = np.where(beyond, 1e300, np.inf)
        return values[:, None]

    def _call(self, method: str, x: Array, chosen: Array) -> Array:
        """The family's method, with the arguments of the `chosen` draws."""
        arguments = [_for_draws(value, chosen) for value in self.arguments]
        keywords = {key: _for_draws(value, chosen) for key, value in self.keywords.items()}
        return getattr(self.family, method)(x, *arguments, **keywords)

    def _far_quantile(self, tail: Array, chosen: Array, rough: Array) -> Array:
        """By summing the pmf, since SciPy's discrete isf(q) is mostly ppf(1 − q), which rounds."""
        first = self._call("isf", np.array([_FAR_TAIL]), chosen) - 1
        chances = np.exp(self._call("logpmf", first + np.arange(_FAR_TERMS)[:, None], chosen))
        at_least = np.cumsum(chances[::-1], axis=0)[::-1]
        summed = first + (at_least[1:] > tail).sum(axis=0)
        # A tail too long to sum is good to about 8 standard deviations, and unknown beyond.
        return np.where(chances[-1] < 1e-6 * tail, summed, np.where(tail > 5e-16, rough, np.nan))

    def log_density(self, values: Array) -> Array:
        if self._closed_form:
            loc, scale = self._placement
            return self._closed_form[1]((values[:, 0] - loc) / scale) - np.log(scale)
        density = self.family.logpmf if self.discrete else self.family.logpdf
        return density(values[:, 0], *self.arguments, **self.keywords)


class Categorical(Prior):
    """One of the numbers `values`, equally likely or in proportion to `weights`.

    In a conditional prior `weights` may have shape (n, len(values)).
    """

    discrete = True

    def __init__(self, values: Sequence[float], weights: ArrayLike | None = None) -> None:
        self.values = np.asarray(values, dtype=float)
        weights = np.ones(len(self.values)) if weights is None else np.asarray(weights, float)
        if not len(self.values) or weights.shape[-1] != len(self.values) or (weights < 0).any():
            raise ValueError("Categorical needs values, and one weight ≥ 0 for each")
        self.probabilities = weights / weights.sum(axis=-1, keepdims=True)

    def transform(self, z: Array) -> Array:
        edges = np.cumsum(self.probabilities, axis=-1)[..., :-1]
        return self.values[(ndtr(z).clip(1e-15, 1 - 1e-15) > edges).sum(axis=1)][:, None]

    def log_density(self, values: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(((values == self.values) * self.probabilities).sum(axis=1))


def classic_interface(variable: Any) -> SimpleNamespace:
    """One of SciPy's newer random variables, such as `stats.Normal`, under the older names."""
    continuous = not any("Discrete" in base.__name__ for base in type(variable).__mro__)
    names = ("pdf", "logpdf") if continuous else ("logpmf",)
    methods = {name: getattr(variable, name) for name in (*names, "support")}
    return SimpleNamespace(ppf=variable.icdf, isf=variable.iccdf, sf=variable.ccdf, **methods)


def _location_and_scale(loc: Any = 0.0, scale: Any = 1.0) -> tuple[Array, Array]:
    # As in SciPy, a scale that is not positive gives NaN.
    return np.asarray(loc), np.where(np.asarray(scale) > 0, scale, np.nan)


def _for_draws(argument: Any, chosen: Array) -> Any:
    return np.broadcast_to(argument, chosen.shape)[chosen] if np.ndim(argument) else argument
