"""Finding the coordinates at which a prior gives named values."""

import numpy as np
from scipy.special import ndtr, ndtri

from runners.arrays import Array, Parameters
from runners.priors.angles import Angular
from runners.priors.base import Prior, Section, held_transform
from runners.priors.factor import Factor
from runners.priors.multivariate import Dirichlet
from runners.priors.unconstrained import Unconstrained

_SLACK = 1e-9  # Of a coordinate or a value, for rounding
_SHRINKS = 40  # Enough for a value of prior probability 1e-8


def is_invertible(prior: Prior) -> bool:
    """Whether its inverse is sure and quick."""
    return isinstance(prior, Angular) or prior.dimension == prior.outputs == 1


def is_placeable(prior: Prior) -> bool:
    """Whether `drawn_columns` serves it."""
    several = isinstance(prior, Angular | Dirichlet | Unconstrained)
    return several or prior.triangular or (prior.discrete and prior.dimension == 1)


def drawn_columns(
    factor: Factor, prior: Prior, parameters: Parameters, rng: np.random.Generator
) -> Array:
    """The factor's columns of z at these draws. Where many give the same values, one is drawn."""
    values = np.column_stack([parameters[name] for name in factor.names])
    if isinstance(prior, Dirichlet):
        return prior.coordinates_of(values, rng)
    if isinstance(prior, Unconstrained):
        return prior.unconstrain(values)
    start, centres = np.zeros((len(values), factor.dimension)), np.zeros(factor.columns.stop)
    z = located_columns(factor, prior, start, parameters, centres)
    if not prior.discrete:
        return z
    # Uniform over the value's own step, by shrinking a bracket towards it (Neal 2003).
    low, high, waiting = np.zeros(z.shape), np.ones(z.shape), np.isfinite(z)
    for _ in range(_SHRINKS):
        trial = ndtri(u := rng.uniform(low, high).clip(1e-16, 1 - 1e-16))
        hit = waiting & (held_transform(prior, trial) == values)
        z, waiting = np.where(hit, trial, z), waiting & ~hit
        low, high = np.where(u < ndtr(z), u, low), np.where(u < ndtr(z), high, u)
    return z


def located_columns(
    factor: Factor, prior: Prior, z: Array, values: Parameters, centres: Array
) -> Array:
    """The factor's columns of z, moved to where it gives the values that are named."""
    if isinstance(prior, Angular):
        # The sampler moves only the charts of unconditional priors.
        centre = np.zeros(prior.dimension) if factor.conditional else centres[factor.columns]
        points = prior.from_chart(z, centre)
        for column, name in enumerate(factor.names):
            points[:, column] = values.get(name, points[:, column])
        inside = prior.log_density(points) > -np.inf
        return np.where(inside[:, None], prior.to_chart(points, centre), np.nan)
    wanted = {
        i: np.full(len(z), values[n], float) for i, n in enumerate(factor.names) if n in values
    }
    if is_invertible(prior):
        return prior.inverse(wanted[0])[:, None]
    if not prior.one_to_one:
        return z
    # In turn, which is exact if each parameter depends on no later coordinate than its own.
    moved, found = z.copy(), z.copy()
    for column, each in wanted.items():
        found[:, column] = Section(prior, moved, column).inverse(each)
        moved[:, column] = np.where(np.isnan(found[:, column]), z[:, column], found[:, column])
    reached, spread = held_transform(prior, moved), held_transform(prior, moved + _SLACK)
    for column, each in wanted.items():
        slack = np.abs(spread - reached)[:, column] + _SLACK * np.abs(each)
        found[np.abs(reached[:, column] - each) > slack, column] = np.nan
    return found
