"""A model as the sampler sees it: in standard normal coordinates, with its calls counted."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.errors import ModelError
from runners.likelihood import forgiving, log_likelihood
from runners.model import Model
from runners.priors.constraint import allowed


@dataclass
class Target:
    """`centres`, shape (dimension,), places the charts of angular priors."""

    model: Model
    centres: Array
    calls: int = 0

    @classmethod
    def of(cls, model: Model) -> "Target":
        return cls(model, np.zeros(model.prior.dimension))

    @property
    def dimension(self) -> int:
        return self.model.prior.dimension

    def parameters(self, z: Array) -> dict[str, Array]:
        return self.model.prior.transform(z, self.centres)

    def log_likelihood(self, z: Array) -> Array:
        """ln L at coordinates of shape (..., dimension)."""

        def evaluate(points: Array) -> Array:
            return self.log_likelihood_of(self.parameters(points))

        flat = z.reshape(-1, self.dimension)
        try:
            return evaluate(flat).reshape(z.shape[:-1])
        except ModelError:
            # A stray proposal can lie where neither prior nor posterior has mass, such as at a σ
            # that rounds to zero. A model need not be defined there.
            reach = np.abs(flat).max(axis=1)
            stray = reach > max(8, 1.5 * np.median(reach))
            if not stray.any():
                raise
        values = np.empty(len(flat))
        values[~stray], values[stray] = evaluate(flat[~stray]), forgiving(evaluate)(flat[stray])
        return values.reshape(z.shape[:-1])

    def log_likelihood_of(self, parameters: Parameters, where: Array | bool = True) -> Array:
        """ln L of draws; −inf, with no call, outside `where` and the model's constraint."""
        inside = allowed(self.model.constraint, parameters) & where
        self.calls += int(inside.sum())
        if inside.all():
            return log_likelihood(self.model, parameters)
        values = np.full(len(inside), -np.inf)
        values[inside] = log_likelihood(self.model, select(parameters, inside))
        return values

    def recentre(self, z: Array, posterior: Array, rng: np.random.Generator) -> Array:
        """Move each chart's cut away from the draws z[posterior]; return z in the new charts."""
        z = z.copy()
        for factor, prior in self.model.prior.angular():
            values = prior.from_chart(z[:, factor.columns], self.centres[factor.columns])
            sample = values[posterior]
            anywhere = prior.transform(rng.standard_normal((32, prior.dimension)))
            candidates = np.concatenate([sample[:16], anywhere])
            # Coordinates grow without limit towards the cut.
            costs = [np.mean(prior.to_chart(sample, centre) ** 4) for centre in candidates]
            self.centres[factor.columns] = candidates[np.argmin(costs)]
            z[:, factor.columns] = prior.to_chart(values, self.centres[factor.columns])
        return z


def log_standard_normal(z: Array) -> Array:
    """The prior's ln density at coordinates of shape (..., dimension)."""
    return -0.5 * (np.einsum("...i,...i->...", z, z) + z.shape[-1] * np.log(2 * np.pi))


def temper(beta: Array | float, log_likelihood: Array) -> Array:
    """ln L^β, where 0⁰ = 1: the prior includes the places of zero likelihood."""
    with np.errstate(invalid="ignore"):
        return np.where(np.asarray(beta) > 0, beta * log_likelihood, 0.0)
