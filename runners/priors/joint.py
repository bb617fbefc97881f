"""The joint prior of a model's parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters
from runners.errors import ModelError, describe_draw
from runners.priors.angles import Angular
from runners.priors.base import Prior
from runners.priors.univariate import Distribution, classic_interface


@dataclass(frozen=True)
class Factor:
    """One entry of a model's `priors`: its parameters, and their columns in z."""

    names: tuple[str, ...]
    columns: slice
    given: Any

    @property
    def label(self) -> str:
        return ", ".join(self.names)

    def prior(self, earlier: Parameters) -> Prior:
        """The prior, given the parameters listed before it."""
        if not callable(self.given) or hasattr(self.given, "ppf"):
            return self._unconditional
        try:
            prior = self.given(earlier)
        except Exception as error:
            raise ModelError(
                f"The prior of {self.label} raised {type(error).__name__}: {error}. It gets "
                f"arrays of the parameters listed before it: {', '.join(earlier) or 'none'}."
            ) from error
        return self._adapted(prior)

    @cached_property
    def _unconditional(self) -> Prior:
        return self._adapted(self.given)

    def _adapted(self, prior: Any) -> Prior:
        if hasattr(prior, "dist"):
            prior = Distribution(prior.dist, *prior.args, **prior.kwds)
        elif hasattr(prior, "ppf"):
            prior = Distribution(prior)
        elif hasattr(prior, "icdf"):
            prior = Distribution(classic_interface(prior))
        if not isinstance(prior, Prior):
            raise ModelError(
                f"The prior of {self.label} is a {type(prior).__name__}, not a proper prior. Give "
                "a frozen SciPy distribution of one variable, such as stats.norm(0, 1), or a "
                "function of earlier parameters that returns one."
            )
        if prior.dimension != len(self.names):
            raise ModelError(
                f"The prior of {self.label} describes {prior.dimension} parameters: give it as "
                'many names, as in {("ra", "dec"): Direction()}.'
            )
        return prior


class JointPrior:
    """The product of a model's priors, each of which may depend on those before it."""

    def __init__(self, priors: Mapping[Any, Any]) -> None:
        self.factors: list[Factor] = []
        self.names: list[str] = []
        for key, given in priors.items():
            names = key if isinstance(key, tuple) else (key,)
            for name in names:
                if not isinstance(name, str) or not name or name in self.names:
                    raise ModelError(f"Parameter names must be distinct texts; {name!r} is not.")
                self.names.append(name)
            columns = slice(len(self.names) - len(names), len(self.names))
            self.factors.append(Factor(names, columns, given))
        self.dimension = len(self.names)

    def transform(self, z: Array, centres: Array | None = None) -> dict[str, Array]:
        """Parameters at standard normal coordinates z, shape (n, dimension).

        `centres`, shape (dimension,), places the charts of angular priors.
        """
        parameters: dict[str, Array] = {}
        for factor in self.factors:
            prior = factor.prior(parameters)
            try:
                with np.errstate(all="ignore"):
                    if centres is not None and isinstance(factor.given, Angular):
                        centre = centres[factor.columns]
                        values = factor.given.from_chart(z[:, factor.columns], centre)
                    else:
                        values = prior.transform(z[:, factor.columns])
            except Exception as error:
                raise ModelError(
                    f"The prior of {factor.label} cannot be sampled: {error}. Check its arguments, "
                    "and that its density integrates to 1."
                ) from error
            _require_draws(factor, values, z, parameters)
            if prior.discrete and (values == np.rint(values)).all():
                values = values.astype(np.int64)
            parameters.update(zip(factor.names, values.T, strict=True))
        return parameters

    def sample(self, size: int, rng: np.random.Generator) -> dict[str, Array]:
        return self.transform(rng.standard_normal((size, self.dimension)))

    def log_density(self, parameters: Parameters) -> Array:
        """ln prior of each draw, before any constraint; −inf outside the support."""
        total = np.zeros(count_draws(parameters))
        with np.errstate(all="ignore"):
            for factor, prior in self.resolved(parameters):
                total += prior.log_density(np.column_stack([parameters[n] for n in factor.names]))
        # A conditional prior may be undefined where an earlier parameter is impossible.
        return np.where(np.isnan(total), -np.inf, total)

    def resolved(self, parameters: Parameters) -> Iterator[tuple[Factor, Prior]]:
        """Each factor with its prior at these draws."""
        for factor in self.factors:
            earlier = self.names[: factor.columns.start]
            yield factor, factor.prior({name: parameters[name] for name in earlier})

    def discrete_names(self) -> list[str]:
        resolved = self.resolved(self.transform(np.zeros((1, self.dimension))))
        return [name for factor, prior in resolved if prior.discrete for name in factor.names]

    def angular(self) -> list[tuple[Factor, Angular]]:
        return [(f, f.given) for f in self.factors if isinstance(f.given, Angular)]


def count_draws(parameters: Parameters) -> int:
    """How many draws there are. A model with no parameter has just one."""
    return len(next(iter(parameters.values()))) if parameters else 1


def _require_draws(factor: Factor, values: Array, z: Array, earlier: Parameters) -> None:
    if values.shape != (len(z), len(factor.names)):
        raise ModelError(
            f"The prior of {factor.label} has arguments of the wrong shape: each must be one "
            "number or, in a conditional prior, one number for each draw."
        )
    if np.isfinite(values).all():
        return
    faulty = np.flatnonzero(~np.isfinite(values).all(axis=1))
    if (depth := np.abs(z[faulty, factor.columns]).min()) > 7:
        raise ModelError(
            f"The data push {factor.label} {depth:.0f} standard deviations into the tail of its "
            "prior, further than SciPy can follow. Check the prior's scale and the data's unit."
        )
    where = f" at {describe_draw(earlier, faulty[0])}" if earlier else ""
    raise ModelError(
        f"The prior of {factor.label} is improper or has invalid arguments: it gave "
        f"{values[faulty[0], 0]}{where}. An evidence needs a prior that integrates to 1: use "
        "finite bounds and a positive, finite scale."
    )
