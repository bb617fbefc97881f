"""Mixtures in two dimensions with every feature that a density can have."""

from dataclasses import replace

import numpy as np

from runners.densities.fitting import fit_afresh, fit_mixture
from runners.densities.folding import Family, Folding, Slots


def _swapping(ordered):
    family = Family(np.array([[0], [1]]), ordered)
    return Folding([Slots(family, np.array([[0.5]]), np.array([[0.5]]))])


FOLDINGS = {
    "none": Folding(),
    "swap": _swapping(ordered=False),
    "ordered": _swapping(ordered=True),
    "flip": Folding(flips=np.array([1]), unsigned=np.array([1])),
}


def ill_fitting_mixtures(rng, folding):
    """A wide and a narrow one. They are warped, have several components, and spill over a fold."""
    x = rng.normal(0.5, 0.6, 3000)
    y = rng.choice([-1, 1], 3000) * np.exp(0.8 * x) * rng.normal(0.3, 0.1, 3000) + 0.3 * x**2
    z = np.column_stack([x, y])
    narrow = fit_afresh(z, np.ones(3000), rng, Folding())
    assert narrow.size > 1
    assert len(narrow.warp.drivers)
    wide = fit_mixture(1.5 * z, np.ones(3000), rng, narrow)
    return replace(wide, folding=folding), replace(narrow, folding=folding)
