"""The hypotheses: Δα/α = m + B r(z) cos φ (Eq. 3), with their priors (§3.3)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy  # Its `stats` loads on first use.

from runners.arrays import Array
from runners.errors import ModelError
from runners.priors import Direction, Distribution, Prior
from runners.priors.angles import unit_vectors
from runners.problems.hyperparameters import Hyperparameters, number, positive
from runners.problems.quasar.notation import HYPOTHESES
from runners.problems.quasar.sky import lookback_vectors


def field_priors(hypothesis: str, prior: Hyperparameters) -> dict[Any, Prior]:
    if hypothesis not in HYPOTHESES:
        raise ModelError(f"Unknown hypothesis '{hypothesis}'. Known: {', '.join(HYPOTHESES)}.")
    priors: dict[Any, Prior] = {}
    if hypothesis != "null":
        centre, scale = number(prior, "monopole_mean", 0.0), positive(prior, "monopole_scale", 0.5)
        priors["m"] = Distribution(scipy.stats.norm, centre, scale)
    if hypothesis == "dipole":
        # A gamma density with this mean, and a standard deviation of `width` times it. At the
        # default width it is the paper's exponential, which is far quicker to sample as such.
        mean, width = positive(prior, "dipole_scale", 0.5), positive(prior, "dipole_width", 1.0)
        priors["B"] = (
            Distribution(scipy.stats.expon, 0, mean)
            if width == 1
            else Distribution(scipy.stats.gamma, width**-2, 0, mean * width**2)
        )
        priors["ra", "dec"] = Direction()
    return priors


def field_basis(ra: Array, dec: Array, z: Array) -> Array:
    """The four terms in which the field is linear, shape (4, absorbers)."""
    return np.vstack([np.ones(len(z)), lookback_vectors(ra, dec, z).T])


def field_coefficients(p: Mapping[str, Any], draws: int = 1) -> Array:
    """The weights of `field_basis`, shape (draws, 4). A term that `p` lacks is zero."""
    coefficients = np.zeros((draws, 4))
    if "m" in p:
        coefficients[:, 0] = p["m"]
    if "B" in p:
        coefficients[:, 1:] = np.reshape(p["B"], (-1, 1)) * unit_vectors(p["ra"], p["dec"])
    return coefficients
