"""From values and probabilities back to standard normal coordinates."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from runners.arrays import Array
from runners.priors.limits import HUGE

_SIGN_BIT = np.int64(-(2**63))


def first_where(holds: Callable[[Array], Array], size: int) -> Array:
    """For each of `size` conditions that hold from some z upwards, that z; ±HUGE if none is.

    It bisects the floats in their order, so it is exact at any scale.
    """
    high = np.full(size, HUGE).view(np.int64)
    low = -high
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        above = holds(_ranked_float(middle))
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return _ranked_float(high)


def from_log_tails(below: Array, above: Array) -> Array:
    """The z with these ln probabilities on either side. The smaller one has the digits."""
    return np.where(below < above, 1, -1) * ndtri_exp(np.minimum(below, above))


def middle(low: Array, high: Array) -> Array:
    """The z that halves the probability between two others."""
    below, above = (np.logaddexp(log_ndtr(s * low), log_ndtr(s * high)) for s in (1, -1))
    return from_log_tails(below - np.log(2), above - np.log(2))


def _ranked_float(rank: Array) -> Array:
    return np.where(rank < 0, -rank | _SIGN_BIT, rank).view(np.float64)
