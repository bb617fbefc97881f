"""Mistakes in a model that would give a wrong evidence, and raise no error of their own."""

import numpy as np

from runners.arrays import Array, select
from runners.errors import ModelError, describe_draw
from runners.model import Model
from runners.priors import Distribution
from runners.priors.constraint import allowed
from runners.target import Target

_POINTS = 11


def validate(target: Target) -> tuple[dict[str, Array], Array]:
    """Check the model at a few fixed draws from its prior; return them and their ln L."""
    model = target.model
    _require_normalised(model)
    size = _POINTS if model.constraint is None else 20_000
    points = model.prior.sample(size, np.random.default_rng(0))
    # Mostly draws that meet the constraint, and some that may not, to pin the constraint too.
    order = np.argsort(~allowed(model.constraint, points), kind="stable")
    points = select(points, np.union1d(order[:_POINTS], np.arange(min(size, 3 * _POINTS))))
    together = target.log_likelihood_of(points)
    for index in {int(together.argmax()), len(together) - 1}:
        alone = target.log_likelihood_of(select(points, slice(index, index + 1)))[0]
        if not np.isclose(alone, together[index], rtol=1e-5, atol=1e-5):
            raise ModelError(
                f"log_likelihood gave {together[index]:.8g} and then {alone:.8g} at "
                f"{describe_draw(points, index)}. It must not be random, nor mix the draws that it "
                "gets together: check the axis of each sum."
            )
    return points, together


def _require_normalised(model: Model) -> None:
    """SciPy takes a user's own density on trust, so integrate it."""
    for factor, prior in model.prior.resolved(
        model.prior.transform(np.zeros((1, model.prior.dimension)))
    ):
        if not isinstance(prior, Distribution) or prior.discrete:
            continue
        if type(prior.family).__module__.startswith("scipy."):
            continue
        from scipy.integrate import quad

        low, high = np.ravel(prior.family.support(*prior.arguments, **prior.keywords))
        middle = prior.transform(np.zeros((1, 1))).item()
        mass = sum(
            quad(
                lambda x, p=prior: np.exp(p.log_density(np.array([[x]]))).item(),
                *ends,
                full_output=1,
            )[0]
            for ends in ((low, middle), (middle, high))
        )
        if not abs(mass - 1) < 1e-3:
            raise ModelError(
                f"The prior of {factor.label} is improper: its density integrates to {mass:.4g}. "
                "An evidence needs a prior that integrates to 1."
            )
