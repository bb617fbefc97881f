"""A prior that is known by its density alone, as a probabilistic program gives it."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from runners.arrays import Array, Parameters, log_standard_normal
from runners.errors import ModelError
from runners.priors.base import Prior
from runners.priors.limits import HUGE

PRIOR_DRAWS = 1000
CHAINS, STEPS = 4, 2000  # Of NUTS
_MOST_CUT = 0.002  # Of those draws. A transform that excludes more leaves a prior unnormalised.
_WRAPPED = 4.0  # Beyond π, and short of where a logistic rounds to 1
_REACH = 2, 100  # The least and the most scale of a chart, in units of the posterior's extent


class Unconstrained(Prior):
    """A density on coordinates x that may take any real value, and their map to the parameters.

    No transform is known that would make x standard normal. So z is x over a scale, and
    `log_correction` makes up the difference. The run sets `centre`, the ln of the scales.

    Attributes:
        variables: for each coordinate, the name of the program's variable that it belongs to.
        doubtful: those whose density may lack a constant: of several dimensions, or the user's.
    """

    triangular = False
    one_to_one = False
    doubtful: list[str]

    def __init__(self, variables: list[str], outputs: int) -> None:
        self.variables, self.dimension, self._outputs = np.array(variables), len(variables), outputs

    @property
    def outputs(self) -> int:
        return self._outputs

    @abstractmethod
    def constrain(self, x: Array) -> Array:
        """(n, dimension) → (n, outputs)."""

    @abstractmethod
    def unconstrain(self, values: Array) -> Array:
        """The inverse; NaN outside the support."""

    @abstractmethod
    def log_density_of_coordinates(self, x: Array) -> Array:
        """With the Jacobian."""

    @abstractmethod
    def sample(self) -> Array:
        """The same `PRIOR_DRAWS` values from the prior at every call."""

    @abstractmethod
    def nuts(self, seed: int) -> Parameters:
        """The program's own draws from the posterior; each of shape (chains, steps, ...)."""

    @abstractmethod
    def alone(self, name: str) -> "Unconstrained":
        """The prior of one variable, with the others held."""

    def transform(self, z: Array) -> Array:
        return self.from_chart(z, np.zeros(self.dimension))

    def from_chart(self, z: Array, centre: Array) -> Array:
        return np.nan_to_num(self.constrain(z * np.exp(centre))).clip(-HUGE, HUGE)

    def to_chart(self, values: Array, centre: Array) -> Array:
        return np.asarray(self.unconstrain(values) / np.exp(centre))

    def log_correction(self, z: Array, centre: Array) -> Array:
        """ln of the prior's density in z, over the standard normal's."""
        log_density = self.log_density_of_coordinates(z * np.exp(centre))
        log_density = np.where(log_density < np.inf, log_density, -np.inf)
        return np.asarray(log_density + centre.sum() - log_standard_normal(z))

    def centre_for(self, x: Array) -> Array:
        """Scales that span posterior draws x and, within reason, the prior.

        A variable's elements share one and there is no shift, so that swaps and sign flips show.
        """
        centre, prior = np.zeros(self.dimension), np.abs(self.prior_coordinates)
        for own in (self.variables == name for name in np.unique(self.variables)):
            extent = np.sqrt(np.mean(x[:, own] ** 2, axis=0).max())
            spread = 1.5 * np.median(np.nan_to_num(prior[:, own], nan=np.inf))
            centre[own] = np.log(np.clip(spread, _REACH[0] * extent, _REACH[1] * max(extent, 1)))
        return centre

    def require_bijection(self) -> None:
        """Otherwise the density in x would count some of the prior twice, or leave some out."""
        x = _WRAPPED * np.eye(self.dimension)
        with np.errstate(all="ignore"):
            lost = np.abs(self.unconstrain(self.constrain(x)) - x) > 1
        if lost.any():
            name = self.variables[lost.any(axis=0).argmax()]
            raise ModelError(f"The transform of {name} is not one to one. Use its default.")
        cut = np.isnan(self.prior_coordinates).mean(axis=0)
        if cut.max() > _MOST_CUT:
            raise ModelError(
                f"The prior of {self.variables[cut.argmax()]} is not normalised: its transform, "
                "such as an ordering, leaves out part of its distribution. Remove the transform, "
                "or use a distribution that has the restricted support itself."
            )

    @property
    def typical(self) -> Array:
        """The least extreme of the prior's values, at which to hold variables."""
        values = self.sample()
        with np.errstate(all="ignore"):
            reach = np.abs(self.unconstrain(values)).max(axis=1)
        return np.asarray(values[np.nan_to_num(reach, nan=np.inf).argmin()])

    @cached_property
    def prior_coordinates(self) -> Array:
        values = self.sample()
        with np.errstate(all="ignore"):  # A vague hierarchy overflows.
            return self.unconstrain(values[np.isfinite(values).all(axis=1)])
