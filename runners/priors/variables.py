"""One interface to SciPy's two kinds of random variable, and to objects that imitate them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # Its `stats` loads on first use.

from runners.arrays import Array

_NEWER_NAMES = {"ppf": "icdf", "isf": "iccdf", "sf": "ccdf"}
# Values that are computed at once, to bound memory.
BLOCK = 1_000_000


class Variable(ABC):
    """A random variable at loc 0 and scale 1. If it `varies`, it is another one for each draw."""

    discrete: bool
    varies: bool
    # Variables with one key may share a table: on trust if `stateless`, or else after a check.
    key: Any
    stateless = False

    @abstractmethod
    def call(self, method: str, x: Array, rows: Array | None = None) -> Array:
        """A method, by its classic name. The last axis of x has the draws, or just those `rows`."""

    @abstractmethod
    def has_formula(self, method: str) -> bool:
        """False where SciPy would fall back on a search, a sum or a quadrature for each value."""

    @property
    @abstractmethod
    def support(self) -> tuple[Array, Array]:
        """NaN for invalid arguments."""

    @property
    def landmarks(self) -> Array:
        """Places where the density is known to have features that a grid could miss."""
        return np.empty(0)


class Classic(Variable):
    """An `rv_continuous` or `rv_discrete` with its shape arguments."""

    def __init__(self, family: Any, shapes: tuple[Array, ...]) -> None:
        self.family, self.shapes = family, shapes
        self.discrete = not hasattr(family, "pdf")
        self.varies = any(shape.ndim for shape in shapes)
        kind = type(family)
        self.stateless = kind.__module__.startswith("scipy.") and kind.__name__.endswith("_gen")
        if not self.varies:
            self.key = (kind, float(family.a), float(family.b), *map(float, shapes))

    def call(self, method: str, x: Array, rows: Array | None = None) -> Array:
        shapes = [s if rows is None or s.size == 1 else s[rows] for s in self.shapes]
        if method in ("ppf", "isf") and self.stateless and not self.discrete:
            # The subclass's formula, without argument handling that costs far more.
            return getattr(self.family, f"_{method}")(*np.broadcast_arrays(x, *shapes))
        return getattr(self.family, method)(x, *shapes)

    def has_formula(self, method: str) -> bool:
        generic = scipy.stats.rv_discrete if self.discrete else scipy.stats.rv_continuous
        kind = type(self.family)
        return any(getattr(kind, n) is not getattr(generic, n) for n in (method, f"_{method}"))

    @cached_property
    def support(self) -> tuple[Array, Array]:
        ends = self.family._get_support(*self.shapes)
        if type(self.family).__name__ == "vonmises_gen":  # SciPy repeats it along the whole line.
            ends = -np.pi, np.pi
        valid = self.family._argcheck(*self.shapes)
        return np.where(valid, ends[0], np.nan), np.where(valid, ends[1], np.nan)

    @property
    def landmarks(self) -> Array:
        bins = np.asarray(getattr(self.family, "_hbins", ()), float)
        return np.concatenate([bins, np.nextafter(bins, -np.inf)])


class Opaque(Variable):
    """An object that holds its own arguments, such as `stats.Normal(mu=1)` or a `Mixture`."""

    def __init__(self, given: Any) -> None:
        self.given, self.key = given, type(given)
        self._names = {} if hasattr(given, "ppf") else _NEWER_NAMES
        self.discrete = not hasattr(given, "pdf") or any(
            base.__name__ == "DiscreteDistribution" for base in type(given).__mro__
        )
        self._shape = np.shape(self.call("logpmf" if self.discrete else "logpdf", np.array(0.0)))
        self.varies = bool(self._shape)

    def call(self, method: str, x: Array, rows: Array | None = None) -> Array:
        if method == "isf" and self.discrete:  # SciPy's own fails on array arguments, far out.
            method, x = "ppf", 1 - x
        function = getattr(self.given, self._names.get(method, method))
        if rows is None or self._shape in ((), (1,)):
            return np.asarray(function(x))
        # Its arguments cannot be narrowed to some draws, so the others get NaN.
        table, blocks = np.atleast_2d(x), []
        for part in np.array_split(
            table, min(len(table), 1 + len(table) * self._shape[0] // BLOCK)
        ):
            padded = np.full((len(part), *self._shape), np.nan)
            padded[:, rows] = part
            blocks.append(function(padded)[:, rows])
        return np.concatenate(blocks).reshape(x.shape)

    def has_formula(self, method: str) -> bool:
        return hasattr(self.given, self._names.get(method, method))

    @cached_property
    def support(self) -> tuple[Array, Array]:
        low, high = self.given.support() if hasattr(self.given, "support") else (-np.inf, np.inf)
        return np.asarray(low, float), np.asarray(high, float)

    @property
    def landmarks(self) -> Array:
        parts = getattr(self.given, "components", ())
        return np.ravel([part.icdf(np.linspace(0, 1, 9)) for part in parts])


def as_classic(given: Any) -> tuple[Any, ...]:
    """A newer variable as a classic family and its arguments, where that one is quicker."""
    if type(given).__module__.startswith("scipy."):
        match type(given).__name__:
            case "Normal" | "StandardNormal":
                return scipy.stats.norm, given.mu, given.sigma
            case "Uniform":
                return scipy.stats.uniform, given.a, given.b - given.a
            case "Binomial":
                return scipy.stats.binom, given.n, given.p
    return (given,)
