"""Absorbers that both telescopes observed (§2.5)."""

import numpy as np
from scipy.spatial import KDTree

from runners.arrays import Array

SAME_QUASAR = np.radians(30 / 3600)  # The telescopes' names for one quasar differ a little.
SAME_ABSORBER = 500 / 299_792  # Δz / (1 + z): 500 km/s


def match_absorbers(directions: Array, z: Array, at_vlt: Array) -> tuple[Array, Array]:
    """Rows of the Keck and the VLT member of each pair: one to one, by nearest redshift."""
    first, second = KDTree(directions).query_pairs(SAME_QUASAR, output_type="ndarray").T
    keck, vlt = np.where(at_vlt[first], [second, first], [first, second])
    gap = np.abs(z[keck] - z[vlt]) / (1 + z[vlt])
    candidates = np.flatnonzero((at_vlt[first] != at_vlt[second]) & (gap < SAME_ABSORBER))
    taken: set[int] = set()
    chosen = []
    for pair in candidates[np.argsort(gap[candidates])]:
        if taken.isdisjoint((keck[pair], vlt[pair])):
            taken.update((keck[pair], vlt[pair]))
            chosen.append(pair)
    return keck[chosen], vlt[chosen]
