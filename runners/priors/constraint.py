"""Priors that are cut by a constraint, or multiplied by a factor."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters, count_draws, with_fixed
from runners.errors import ModelError
from runners.priors.copies import Copies
from runners.priors.joint import JointPrior

Constraint = Callable[[Parameters], Any] | None

SMALLEST_MASS = 1e-4
_BATCH = 50_000
_MOST_DRAWS = 200_000_000


def allowed(constraint: Constraint, parameters: Parameters) -> Array:
    """Whether each draw meets the constraint."""
    size = count_draws(parameters)
    if constraint is None:
        return np.ones(size, dtype=bool)
    try:
        answer = constraint(Copies(parameters))
        inside = np.array(answer)
    except Exception as error:
        raise ModelError(
            f"constraint raised {type(error).__name__}: {error}. It gets arrays of all the "
            "parameters: join conditions with & and |."
        ) from error
    if inside.dtype != bool or inside.shape != (size,):
        raise ModelError(
            f"constraint returned {inside.dtype} of shape {inside.shape} for {size} draws; it "
            "must return True or False for each."
        )
    return inside & ~np.ma.getmaskarray(answer) if np.ma.isMaskedArray(answer) else inside


def within(prior: JointPrior, constraint: Constraint, parameters: Parameters) -> Array:
    """Whether each draw meets the constraint and the prior's orderings."""
    return allowed(constraint, with_fixed(parameters, prior.fixed)) & prior.in_order(parameters)


def log_factor(
    prior: JointPrior, factor: Callable[[Parameters], Any], parameters: Parameters
) -> Array:
    size = count_draws(parameters)
    try:
        with np.errstate(all="ignore"):
            values = np.array(factor(Copies(with_fixed(parameters, prior.fixed))), dtype=float)
    except Exception as error:
        raise ModelError(f"log_prior_factor raised {type(error).__name__}: {error}.") from error
    if values.shape != (size,) or not (values < np.inf).all():
        raise ModelError("log_prior_factor must return a number or -inf for each draw.")
    return values


def log_mass(
    prior: JointPrior, constraint: Constraint, precision: float, rng: np.random.Generator
) -> tuple[float, float]:
    """ln of the mass inside the constraint and orderings, and its error, by Monte Carlo."""
    if constraint is None:
        return 0.0 - sum(math.lgamma(len(names) + 1) for names in prior.orderings), 0.0
    hits = draws = 0
    while draws < _MOST_DRAWS:
        hits += int(within(prior, constraint, prior.sample(_BATCH, rng)).sum())
        draws += _BATCH
        if draws >= 10 * _BATCH and hits < SMALLEST_MASS * draws:
            raise ModelError(
                f"The constraint held in {hits} of {draws:,} draws from the priors, too few to "
                f"normalise them (the limit is a share of {SMALLEST_MASS:g}). Write it into "
                "conditional priors, whose bounds depend on earlier parameters."
            )
        if hits and (draws - hits + 1) / (draws * hits) <= precision**2:
            break
    return float(np.log(hits / draws)), float(np.sqrt((draws - hits) / (draws * hits)))
