"""Whether a program's densities integrate to 1. A framework may drop what NUTS does not need."""

import numpy as np

from runners.arrays import Array
from runners.densities.fitting import fit_mixture
from runners.densities.folding import Folding
from runners.errors import ModelError
from runners.evidence.bridge import bridge
from runners.evidence.diagnostics import MOST_ERRORS
from runners.evidence.estimators import Replicated
from runners.priors.unconstrained import Unconstrained

_DRAWS = 4000
_TELLING = 0.1  # An error. A larger one comes of so little overlap that it is itself unsure.


def require_normalised_densities(program: Unconstrained) -> None:
    """Each doubtful variable's density is bridged from its own draws, with the others held."""
    for name in program.doubtful:
        log_mass = _log_mass(program.alone(name))
        if log_mass and log_mass.error < min(abs(float(log_mass.value)) / MOST_ERRORS, _TELLING):
            raise ModelError(
                f"The prior of {name} is not normalised: its density, as the framework gives it, "
                f"integrates to {np.exp(log_mass.value):.3g}. Use another distribution."
            )


def _log_mass(prior: Unconstrained) -> Replicated | None:
    x, rng = prior.prior_coordinates, np.random.default_rng(0)
    fit, held = np.array_split(x[np.isfinite(x).all(axis=1)], 2)
    if len(held) < 4 * prior.dimension:
        return None
    reference = fit_mixture(fit, np.ones(len(fit)), rng, Folding())

    def log_ratios(points: Array) -> Array:
        heights = prior.log_density_of_coordinates(points)
        return np.where(heights < np.inf, heights, -np.inf) - reference.log_density(points[None])[0]

    own, size = log_ratios(reference.sample(_DRAWS, rng)[0]), len(held)
    return bridge(own, log_ratios(held), np.full(size, 1 / size), np.arange(size), size / _DRAWS)
