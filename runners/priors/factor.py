"""One entry of a model's priors, from what a user may write there."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters, with_fixed
from runners.errors import ModelError
from runners.priors.angles import Angular
from runners.priors.base import Prior, held_transform
from runners.priors.copies import Copies
from runners.priors.multivariate import from_scipy
from runners.priors.ordered import Ordered, ordered_prior
from runners.priors.unconstrained import Unconstrained
from runners.priors.univariate import Distribution
from runners.priors.variables import as_classic

# Floats count in ones up to here.
_LARGEST_COUNT = 2.0**53


@dataclass(frozen=True)
class Factor:
    """One entry of a model's `priors`: its parameters, and its columns in z."""

    names: tuple[str, ...]
    columns: slice
    given: Any
    fixed: Mapping[str, float]

    @property
    def label(self) -> str:
        return ", ".join(self.names)

    @property
    def dimension(self) -> int:
        return self.columns.stop - self.columns.start

    @cached_property
    def conditional(self) -> bool:
        return callable(self.given) and not hasattr(self.given, "ppf")

    def prior(self, earlier: Parameters) -> Prior:
        """The prior, given the parameters listed before it."""
        if not self.conditional:
            return self._unconditional
        # A scale of 0 or inf is a mistake, unless it comes of an under- or overflow.
        overflows: list[str] = []
        try:
            with np.errstate(
                all="ignore", over="call", under="call", call=lambda kind, _: overflows.append(kind)
            ):
                prior = self.given(Copies(with_fixed(earlier, self.fixed)))
        except Exception as error:
            raise ModelError(
                f"The prior of {self.label} raised {type(error).__name__}: {error}. It gets "
                f"arrays of the parameters listed before it: {', '.join(earlier) or 'none'}."
            ) from error
        prior = self._adapted(prior)
        return prior.within_floats() if overflows and isinstance(prior, Distribution) else prior

    def transform(self, z: Array, earlier: Parameters, centres: Array | None) -> Array:
        """This factor's values, given all of z. They are integers if the prior is discrete."""
        prior, own = self.prior(earlier), z[:, self.columns]
        try:
            if centres is not None and isinstance(self.given, Angular | Unconstrained):
                values = self.given.from_chart(own, centres[self.columns])
            else:
                values = held_transform(prior, own)
        except Exception as error:
            raise ModelError(
                f"The prior of {self.label} cannot be sampled: {error}. Check its arguments, "
                "and that its density integrates to 1."
            ) from error
        if values.shape != (len(own), len(self.names)):
            raise ModelError(
                f"The prior of {self.label} has arguments of the wrong shape: each must be one "
                "number or, in a conditional prior, one number for each draw."
            )
        if prior.discrete and np.isfinite(values).all() and (values == np.rint(values)).all():
            return values.clip(-_LARGEST_COUNT, _LARGEST_COUNT).astype(np.int64)
        return values

    @cached_property
    def _unconditional(self) -> Prior:
        return self._adapted(self.given)

    def _as_prior(self, prior: Any) -> Prior:
        try:
            if isinstance(prior, Ordered):
                prior = ordered_prior(self._as_prior(prior.each), len(self.names))
            elif hasattr(prior, "dist"):
                prior = Distribution(prior.dist, *prior.args, **prior.kwds)
            elif hasattr(prior, "ppf") or hasattr(prior, "icdf"):
                prior = Distribution(*as_classic(prior))
            else:
                prior = from_scipy(prior) or prior
        except (AttributeError, TypeError, ValueError) as error:
            raise ModelError(f"The prior of {self.label} cannot be used: {error}.") from error
        if not isinstance(prior, Prior):
            raise ModelError(
                f"The prior of {self.label} is a {type(prior).__name__}, not a proper prior. Give "
                "a frozen SciPy distribution, such as stats.norm(0, 1), or a function of earlier "
                "parameters that returns one."
            )
        return prior

    def _adapted(self, given: Any) -> Prior:
        prior = self._as_prior(given)
        if prior.outputs != len(self.names):
            raise ModelError(
                f"The prior of {self.label} describes {prior.outputs} parameters: give it as "
                'many names, as in {("ra", "dec"): Direction()}.'
            )
        if not 0 < prior.dimension == self.dimension:
            raise ModelError(
                f"The prior of {self.label} has {prior.dimension} coordinates. It needs at least "
                "one and, if it is conditional, one for each of its parameters."
            )
        return prior
