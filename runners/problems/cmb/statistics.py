"""The frequentist axis statistics q_l and r_l (Eqs. 1 to 3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.priors.angles import unit_vectors
from runners.problems.cmb.search import best_axis
from runners.problems.cmb.sky import Sky


@dataclass(frozen=True)
class Peak:
    """A statistic's value, and the axis that gives it, in degrees."""

    value: float
    longitude: float
    latitude: float


def planarity_statistic(sky: Sky, ell: int) -> Peak:
    """q_l, the greatest Σ m² |a_lm|² about any axis, in µK²."""
    single = sky.only([ell])
    return _peak(single, single.power * np.arange(ell + 1) ** 2)


def order_statistics(sky: Sky, ell: int) -> dict[int, Peak]:
    """m → the greatest share of the multipole's power that ±m can hold. The first is r_l."""
    single = sky.only([ell])
    peaks = {m: _peak(single, np.eye(ell + 1)[m]) for m in distinct_orders(ell)}
    return dict(sorted(peaks.items(), key=lambda item: -item[1].value))


def distinct_orders(ell: int) -> list[int]:
    """A quadrupole's best m = 1 always ties with its best m = 2, which the paper takes."""
    return [0, 2] if ell == 2 else list(range(ell + 1))


def mean_inter_angle(peaks: Sequence[Peak]) -> float:
    """The mean angle between pairs of axes, in degrees. Isotropy expects one radian."""
    axes = unit_vectors(*np.array([(peak.longitude, peak.latitude) for peak in peaks]).T)
    cosines = np.abs(axes @ axes.T)[np.triu_indices(len(peaks), 1)]
    return float(np.degrees(np.arccos(cosines.clip(max=1))).mean())


def _peak(single: Sky, weights: Array) -> Peak:
    def weighted_share(longitude: Array, latitude: Array) -> Array:
        return weights @ single.shares(longitude, latitude)[0]

    axis = best_axis(weighted_share, single.multipoles[0])
    return Peak(float(weighted_share(*np.array(axis)[:, None])[0]), *axis)
