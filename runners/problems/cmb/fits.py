"""Maximum-likelihood axes, and the gain H_f in ln L over an isotropic sky (Tables 2 to 5).

With c_l at its best, a multipole of N modes that has a share R of its power in n favoured ones
gains (n/2) ln ε − (N/2) ln(1 − R + εR). That is concave in ln ε.
"""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.problems.cmb.hypotheses import Choices
from runners.problems.cmb.search import best_axis
from runners.problems.cmb.sky import Sky

# Rounding error would decide the fit of a sky more planar than this.
_LEAST_REST = 1e-12
_LOG_EPSILONS = -np.array([0.2, 1, 1.7, 2.4, 3.1, 3.8, 4.6, 5.8, 7.5, 10, 13, 17, 21, 25, 29])
_NEWTON_STEPS = 3
_HALF_MODES = np.array([1, 0.5])[:, None, None]  # n/2 of the two rivals: some m > 0, and m = 0


@dataclass(frozen=True)
class AxisFit:
    """The axis in degrees, and for each multipole m′, ε, its share of the power and H_f."""

    longitude: float
    latitude: float
    orders: list[int]
    epsilons: list[float]
    shares: list[float]
    gains: list[float]


class Profile:
    """The best fit about given axes of the multipoles in `choices`, with one ε or one for each."""

    def __init__(self, sky: Sky, choices: Choices, common_epsilon: bool = True) -> None:
        self._sky, self._common_epsilon = sky.only(list(choices)), common_epsilon
        self._half_sizes = self._sky.sizes[:, None] / 2
        allowed = np.array(
            [[m in own for m in range(max(choices) + 1)] for own in choices.values()]
        )
        self._allowed = allowed[..., None]
        self._barred = np.where([allowed[:, 1:].any(axis=1), allowed[:, 0]], 0, -np.inf)[..., None]

    def __call__(self, longitude: Array, latitude: Array) -> Array:
        """H_f about each axis."""
        return self._solve(longitude, latitude)[0].max(axis=0).sum(axis=0)

    def at(self, longitude: float, latitude: float) -> AxisFit:
        solution = self._solve(np.array([longitude]), np.array([latitude]))
        gains, log_epsilon, shares = (part[..., 0] for part in solution)
        strongest = np.where(self._allowed[..., 0], shares, -1)[:, 1:].argmax(axis=1) + 1
        orders = np.where(gains[1] > gains[0], 0, strongest)
        return AxisFit(
            longitude,
            latitude,
            orders.tolist(),
            np.broadcast_to(np.exp(log_epsilon), len(orders)).tolist(),
            shares[np.arange(len(orders)), orders].tolist(),
            gains.max(axis=0).tolist(),
        )

    def _solve(self, longitude: Array, latitude: Array) -> tuple[Array, Array, Array]:
        """Each rival's gain, ln ε, and the allowed orders' shares."""
        shares = np.minimum(self._sky.shares(longitude, latitude) * self._allowed, 1 - _LEAST_REST)
        # Every m > 0 has two modes, so only the strongest of them is a rival to m = 0.
        rivals = np.array([shares[:, 1:].max(axis=1), shares[:, 0]])
        scan = self._gains(rivals, _LOG_EPSILONS[:, None, None, None]).max(axis=1)
        log_epsilon = _LOG_EPSILONS[self._pooled(scan).argmax(axis=0)]
        paired, zonal = self._gains(rivals, log_epsilon)
        share, half_modes = np.where(zonal > paired, *rivals[::-1]), 1 - (zonal > paired) / 2
        for _ in range(_NEWTON_STEPS):
            weight = share / (share + (1 - share) * np.exp(-log_epsilon))
            slope = self._pooled(half_modes - self._half_sizes * weight)
            curvature = self._pooled(self._half_sizes * weight * (1 - weight))
            log_epsilon = np.minimum(log_epsilon + slope / np.maximum(curvature, abs(slope)), 0)
        return self._gains(rivals, log_epsilon), log_epsilon, shares

    def _gains(self, rivals: Array, log_epsilon: Array) -> Array:
        shrinkage = np.log(1 + rivals * np.expm1(log_epsilon))
        return (_HALF_MODES * log_epsilon + self._barred) - self._half_sizes * shrinkage

    def _pooled(self, values: Array) -> Array:
        """Summed over the multipoles that share an ε."""
        return values.sum(axis=-2, keepdims=True) if self._common_epsilon else values


def fit_axis(sky: Sky, choices: Choices, common_epsilon: bool = True) -> AxisFit:
    """The best common axis of the multipoles in `choices`."""
    profile = Profile(sky, choices, common_epsilon)
    return profile.at(*best_axis(profile, max(choices)))


def penalties(choices: Choices) -> tuple[float, float]:
    """The paper's H_p by AIC and by BIC, for the parameters and modes that the model adds."""
    added = 3 + sum(len(orders) > 1 for orders in choices.values())
    modes = sum(2 * ell + 1 for ell in choices)
    spare = modes - added - 1
    return added + (added * (added + 1) / spare if spare > 0 else np.nan), added / 2 * np.log(modes)
