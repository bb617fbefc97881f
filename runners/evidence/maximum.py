"""Maximum likelihood and the posterior's mode."""

import numpy as np

from runners.arrays import Array, Parameters
from runners.evidence.optimise import climb
from runners.likelihood import forgiving
from runners.model import Fit, Model
from runners.target import Target


def maximise_likelihood(model: Model, rng: np.random.Generator) -> Fit:
    """The model's own best fit or, with no sampling, the best of climbs from prior draws."""
    if model.best_fit:
        return model.best_fit()
    target = Target.of(model)
    if not target.dimension:
        return Fit({}, float(target.log_likelihood_of({})[0]) / model.power)
    z = rng.standard_normal((200 + 50 * target.dimension, target.dimension))
    starts = z[np.argsort(target.log_likelihood(z))[-6:]]
    point, height = find_maximum(target, starts, 0.01 * np.eye(target.dimension), np.inf)
    return Fit(point, height / model.power)


def find_maximum(
    target: Target, starts: Array, covariance: Array, calls: float, posterior: bool = False
) -> tuple[dict[str, float], float]:
    """The highest ln L, or ln (L × prior) in the model's own parameters, that climbs reach."""

    def height(z: Array) -> Array:
        parameters = target.parameters(z)
        return (
            log_posterior(target, parameters) if posterior else target.log_likelihood_of(parameters)
        )

    prior = target.model.prior
    free = ~np.isin(prior.names, prior.discrete_names())  # A discrete parameter has no gradient.
    covariances = np.array([covariance * np.outer(free, free)] * len(starts))
    # A climb strays to extremes that hold no prior mass, where a model may fairly break down.
    z, values = climb(forgiving(height), starts, covariances, calls)
    best = int(values.argmax())
    point = target.parameters(z[best : best + 1])
    return {name: value.item() for name, value in point.items()}, float(values[best])


def log_posterior(target: Target, parameters: Parameters) -> Array:
    """ln (L × prior), with no call of the likelihood outside the prior's support."""
    log_prior = target.model.prior.log_density(parameters)
    inside = np.isfinite(log_prior)
    return np.where(inside, log_prior, 0) + target.log_likelihood_of(parameters, inside)
