"""Seeded problems with simulated data, whose evidence is known without the sampler.

Each family's docstring gives its ranges and how its ln Z is found. A range "a to b" is drawn
uniformly in the logarithm, unless it is of a few whole numbers or reaches zero.
"""

import numpy as np

from benchmarks.generated import (
    bounds,
    conflicts,
    hierarchies,
    lines,
    mixtures,
    regressions,
    sinusoids,
    units,
)
from benchmarks.generated.base import Family, Generated

LARGEST_ERROR = 0.001  # Of a known value: a third of the sampler's usual error

FAMILIES: dict[str, Family] = {
    "free-scatter": regressions.free_scatter,
    "heavy-tails": regressions.heavy_tails,
    "conflict": conflicts.conflict,
    "one-sinusoid": sinusoids.one_sinusoid,
    "two-sinusoids": sinusoids.two_sinusoids,
    "lines": lines.lines,
    "mixture": mixtures.mixture,
    "centred": hierarchies.centred,
    "non-centred": hierarchies.non_centred,
    "bounds": bounds.bounds,
    "units": units.units,
}
MULTIMODAL = ("one-sinusoid", "two-sinusoids", "lines", "mixture")
"""The families that have many maxima by design. A few problems of the others have two or more."""


def family_of(seed: int) -> str:
    return list(FAMILIES)[seed % len(FAMILIES)]


def problem(seed: int, fineness: int = 1) -> Generated:
    """The problem of this seed. A higher `fineness` finds the same ln Z on finer grids.

    A draw whose quadrature does not converge is replaced by the next.
    """
    family, rng = family_of(seed), np.random.default_rng(seed)
    while True:
        with np.errstate(divide="ignore", under="ignore"):
            description, build, (log_z, error) = FAMILIES[family](rng, fineness)
        if np.isfinite(log_z) and error <= LARGEST_ERROR:
            return Generated(
                build, float(log_z), float(error), family=family, description=description
            )
