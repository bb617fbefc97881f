"""The joint prior of a model's parameters."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters, count_draws, select
from runners.errors import ModelError, describe_draw
from runners.priors.angles import Angular
from runners.priors.base import Prior
from runners.priors.factor import Factor
from runners.priors.limits import FAR
from runners.priors.locating import drawn_columns, is_invertible, is_placeable, located_columns
from runners.priors.ordered import MOST_ORDERS, Ordered
from runners.priors.unconstrained import Unconstrained


class JointPrior:
    """The product of a model's priors, each of which may depend on those before it.

    Attributes:
        names: of the parameters that are sampled.
        fixed: the others, with their values.
        orderings: sets of names that must rise. They cut the prior, as a model's constraint does.
    """

    def __init__(self, priors: Mapping[Any, Any]) -> None:
        self.factors: list[Factor] = []
        self.names: list[str] = []
        self.fixed: dict[str, float] = {}
        self.orderings: list[tuple[str, ...]] = []
        self.dimension = 0
        for key, given in priors.items():
            names = key if isinstance(key, tuple) else (key,)
            for name in names:
                if not isinstance(name, str) or not name or name in [*self.names, *self.fixed]:
                    raise ModelError(f"Parameter names must be distinct texts; {name!r} is not.")
                self.names.append(name)
            if isinstance(given, Real) and len(names) == 1:
                if not math.isfinite(given):
                    raise ModelError(f"{names[0]} is fixed at {given}, which is not finite.")
                self.fixed[self.names.pop()] = float(given)  # An integer's powers overflow.
                continue
            orders = math.prod(math.factorial(len(each)) for each in [*self.orderings, names])
            if isinstance(given, Ordered) and orders <= MOST_ORDERS:
                self.orderings.append(names)
                for name in names:
                    self._add((name,), given)
            else:
                self._add(names, given)

    def _add(self, names: tuple[str, ...], given: Any) -> None:
        start = self.dimension
        self.dimension += given.dimension if isinstance(given, Prior) else len(names)
        self.factors.append(Factor(names, slice(start, self.dimension), given, self.fixed))

    @cached_property
    def coordinates(self) -> list[str | None]:
        """For each column of z, its own parameter; None if it has none to itself."""
        return [
            name
            for factor, prior in self._at_medians
            for name in (factor.names if prior.one_to_one else [None] * factor.dimension)
        ]

    @property
    def freedom(self) -> int:
        """The number of free parameters."""
        return sum(prior.freedom for _, prior in self._at_medians)

    @cached_property
    def _at_medians(self) -> list[tuple[Factor, Prior]]:
        return list(self.resolved(self.transform(np.zeros((1, self.dimension)))))

    @property
    def has_density(self) -> bool:
        return all(prior.has_density for _, prior in self._at_medians)

    @property
    def is_explicit(self) -> bool:
        """Whether the parameters can serve as coordinates, with a known density in them."""
        return self.has_density and self.coordinates == self.names

    @property
    def discrete(self) -> Array:
        """Whether each column of z belongs to a discrete prior."""
        kinds = [p.discrete for factor, p in self._at_medians for _ in range(factor.dimension)]
        return np.array(kinds, dtype=bool)

    @property
    def invertible(self) -> bool:
        """Whether `locate` places every parameter surely and quickly."""
        return all(is_invertible(prior) for _, prior in self._at_medians)

    @property
    def placeable(self) -> bool:
        """Whether `coordinates_of` can place draws."""
        return all(is_placeable(prior) for _, prior in self._at_medians)

    @property
    def unconstrained(self) -> Unconstrained | None:
        """A probabilistic program's prior, which is then the only one."""
        given = self.factors[0].given if self.factors else None
        return given if isinstance(given, Unconstrained) else None

    @property
    def labels(self) -> list[str]:
        """For each column of z, in messages."""
        return [
            self.coordinates[column] or f"{factor.label} (coordinate {index + 1})"
            for factor in self.factors
            for index, column in enumerate(range(self.dimension)[factor.columns])
        ]

    def transform(self, z: Array, centres: Array | None = None) -> dict[str, Array]:
        """Parameters at standard normal coordinates z, shape (n, dimension).

        `centres`, shape (dimension,), places the charts of angular priors. The values are finite
        however far out z is.
        """
        parameters: dict[str, Array] = {}
        nearer = cache(lambda: self.transform(np.nan_to_num(z).clip(-FAR, FAR), centres))
        with np.errstate(all="ignore"):
            for factor in self.factors:
                values = _values(factor, z, parameters, centres, nearer)
                parameters.update(zip(factor.names, values.T, strict=True))
        return parameters

    def locate(self, z: Array, values: Parameters, centres: Array) -> Array:
        """A copy of z at which the named parameters take `values`, each of shape (n,).

        The others keep their z, so those with conditional priors may move. A value outside the
        support gives NaN in its column. One with no coordinate of its own is left as it is.
        """
        if unknown := [name for name in values if name not in self.names]:
            raise ModelError(
                f"There is no parameter {unknown[0]!r}; the model has {', '.join(self.names)}."
            )
        z = np.array(z, dtype=float)
        located = z.copy()
        parameters: dict[str, Array] = {}
        named = [f for f in self.factors if not values.keys().isdisjoint(f.names)]
        needed = max((f.columns.start for f in named if f.conditional), default=0)

        def nearer() -> Parameters:
            return self.transform(np.nan_to_num(z).clip(-FAR, FAR), centres)

        with np.errstate(all="ignore"):
            for factor in self.factors:
                own = factor.columns
                if not values.keys().isdisjoint(factor.names):
                    prior = factor.prior(parameters)
                    located[:, own] = located_columns(factor, prior, z[:, own], values, centres)
                    z[:, own] = np.where(np.isnan(located[:, own]), z[:, own], located[:, own])
                if own.start < needed:
                    drawn = _values(factor, z, parameters, centres, nearer)
                    parameters.update(zip(factor.names, drawn.T, strict=True))
        return located

    def coordinates_of(self, parameters: Parameters, rng: np.random.Generator) -> Array:
        """z at which `transform` gives these draws; NaN outside the support."""
        with np.errstate(all="ignore"):
            parts = [drawn_columns(*each, parameters, rng) for each in self.resolved(parameters)]
        return np.hstack(parts)

    def sample(self, size: int, rng: np.random.Generator) -> dict[str, Array]:
        return self.transform(rng.standard_normal((size, self.dimension)))

    def log_density(self, parameters: Parameters) -> Array:
        """ln prior of each draw, before any constraint; −inf outside the support.

        Factors with no density are left out.
        """
        total = np.zeros(count_draws(parameters))
        earlier: dict[str, Array] = {}
        for factor in self.factors:
            own = {name: np.asarray(parameters[name]) for name in factor.names}
            # A conditional prior may be undefined where an earlier parameter is impossible.
            possible = total > -np.inf
            rows = np.s_[:] if possible.all() else possible
            values = np.column_stack(list(own.values()))[rows]
            if len(values):
                with np.errstate(all="ignore"):
                    total[rows] += factor.prior(select(earlier, rows)).log_density(values)
            earlier |= own
        return np.where(np.isnan(total), -np.inf, total)

    def resolved(self, parameters: Parameters) -> Iterator[tuple[Factor, Prior]]:
        """Each factor with its prior at these draws."""
        earlier: dict[str, Array] = {}
        for factor in self.factors:
            yield factor, factor.prior(earlier)
            earlier.update((name, np.asarray(parameters[name])) for name in factor.names)

    def in_order(self, parameters: Parameters) -> Array:
        """Whether each draw meets the `orderings`."""
        inside = np.ones(count_draws(parameters), dtype=bool)
        for names in self.orderings:
            inside &= (np.diff([parameters[name] for name in names], axis=0) > 0).all(axis=0)
        return inside

    def tied(self, columns: Sequence[int]) -> list[str]:
        """Those of these columns' parameters that move with another of the columns."""
        z = np.random.default_rng(0).standard_normal((8, self.dimension))
        before, found = self.transform(z), set()
        for column in columns:
            after = self.transform(z + np.eye(self.dimension)[column])
            others = filter(None, (self.coordinates[i] for i in columns if i != column))
            found |= {name for name in others if (after[name] != before[name]).any()}
        return sorted(found)

    def discrete_names(self) -> list[str]:
        return [name for f, prior in self._at_medians if prior.discrete for name in f.names]

    def angular(self) -> list[tuple[Factor, Angular]]:
        return [(f, f.given) for f in self.factors if isinstance(f.given, Angular)]


def _values(
    factor: Factor,
    z: Array,
    earlier: Parameters,
    centres: Array | None,
    nearer: Callable[[], Parameters],
) -> Array:
    """A factor's values. Where it fails only because z is far out, they come from `nearer` in."""

    def far() -> Array:
        return ~(np.abs(z[:, : factor.columns.stop]).max(axis=1) <= FAR)

    def attempt(rows: Array) -> Array:
        """Finds the draws that make the prior raise, by halving."""
        try:
            return factor.transform(z[rows], select(earlier, rows), centres)
        except ModelError:
            if not outlying[rows].any():
                raise
        if len(rows) == 1:
            return np.full((1, len(factor.names)), np.nan)
        return np.concatenate([attempt(half) for half in np.array_split(rows, 2)])

    try:
        values = factor.transform(z, earlier, centres)
    except ModelError:
        if not (outlying := far()).any():
            raise
        nearer()  # A fault that has nothing to do with distance is raised here.
        values = attempt(np.arange(len(z)))
    if np.isfinite(values).all():
        return values
    lost = ~np.isfinite(np.abs(values).max(axis=1))
    if len(faulty := np.flatnonzero(lost & ~far())):
        where = f" at {describe_draw(earlier, faulty[0])}" if earlier else ""
        raise ModelError(
            f"The prior of {factor.label} is improper or has invalid arguments: it gave "
            f"{values[faulty[0], 0]}{where}. An evidence needs a prior that integrates to 1: use "
            "finite bounds and a positive, finite scale."
        )
    held = np.column_stack([nearer()[name] for name in factor.names])
    return np.where(lost[:, None], held, values).astype(held.dtype)
