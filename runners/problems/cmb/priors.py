"""The two readings of the prior in Land & Magueijo's §3.1.

The paper's c_l is the variance of the favoured modes, and its bound is on the mean variance
c̄_l = f c_l, with f = `mean_over_favoured`. Both readings are uniform in c_l, so in terms of
D_l = l(l + 1) c̄_l / 2π both are uniform up to the bound. They differ only in ε and m′:
`conditional` takes them uniform, and `joint` weights them by the room, Π 1/f, that they leave c_l.
"""

from functools import cache, partial
from typing import Any

import numpy as np
import scipy  # Its `stats` and `integrate` load on first use.
from scipy.special import ndtr

from runners import Categorical, Direction, Distribution, Prior
from runners.arrays import Array, Parameters
from runners.problems.cmb.hypotheses import Choices

MEASURES = ("joint", "conditional")


def favoured_modes(order: Any) -> Array:
    """How many real modes have |m| = `order`."""
    return np.where(np.asarray(order) > 0, 2, 1)


def mean_over_favoured(ell: Any, order: Any, epsilon: Any) -> Array:
    """A multipole's mean variance over that of its favoured modes."""
    return epsilon + (1 - epsilon) * favoured_modes(order) / (2 * ell + 1)


def power_priors(multipoles: tuple[int, ...], bound: float) -> dict[Any, Any]:
    return {f"D{ell}": Distribution(scipy.stats.uniform, 0, bound) for ell in multipoles}


def anisotropy_priors(choices: Choices, measure: str) -> dict[Any, Any]:
    """The priors of the axis, of ε, and of each m′ that has more than one value to take."""
    joint = measure == "joint"
    priors: dict[Any, Any] = {
        ("longitude", "latitude"): Direction(axial=True),
        "epsilon": JointEpsilon(choices) if joint else Distribution(scipy.stats.uniform, 0, 1),
    }
    for ell, orders in choices.items():
        if len(orders) > 1:
            priors[f"m{ell}"] = partial(_joint_order, ell, orders) if joint else Categorical(orders)
    return priors


class JointEpsilon(Prior):
    """The marginal of ε under the `joint` reading: in proportion to Π_l Σ_m′ 1/f on [0, 1]."""

    def __init__(self, choices: Choices) -> None:
        self._choices = tuple(choices.items())

    def transform(self, z: Array) -> Array:
        grid, mass = _cumulative_room(self._choices)
        return np.interp(ndtr(z) * mass[-1], mass, grid)

    def log_density(self, values: Array) -> Array:
        epsilon = values[:, 0].clip(0, 1)
        density = _total_room(self._choices, epsilon) / _cumulative_room(self._choices)[1][-1]
        return np.where(epsilon == values[:, 0], np.log(density), -np.inf)


def _joint_order(ell: int, orders: tuple[int, ...], earlier: Parameters) -> Categorical:
    return Categorical(orders, _room(ell, orders, earlier["epsilon"]))


def _room(ell: int, orders: tuple[int, ...], epsilon: Array) -> Array:
    return 1 / mean_over_favoured(ell, orders, epsilon[:, None])


def _total_room(choices: tuple[tuple[int, tuple[int, ...]], ...], epsilon: Array) -> Array:
    return np.prod([_room(ell, orders, epsilon).sum(axis=1) for ell, orders in choices], axis=0)


@cache
def _cumulative_room(choices: tuple[tuple[int, tuple[int, ...]], ...]) -> tuple[Array, Array]:
    grid = np.linspace(0, 1, 8193) ** 2  # The density is steepest at ε = 0.
    return grid, scipy.integrate.cumulative_simpson(_total_room(choices, grid), x=grid, initial=0)
