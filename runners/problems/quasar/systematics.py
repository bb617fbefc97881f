"""The size of a group's unexplained error, on a footing that the four forms share.

Form D's is a multiple of σ_obs; the others' are in the unit of Δα/α.
"""

import numpy as np

from runners.arrays import Array, Parameters
from runners.problems.quasar.special import skew_normal_mode


def width(form: str, group: str, p: Parameters) -> Array:
    """The standard deviation; for form B, which has none, the half width at half maximum."""
    if form[0] != "D":
        return p[f"scatter_{group}"]
    eta = p[f"eta_{group}"] if form == "D" else 0.5
    return 2 * np.sqrt(eta * (1 - eta)) * p[f"shift_{group}"]


def offset(form: str, group: str, p: Parameters) -> Array:
    """A biased form's mode; for form D, which has two, its mean."""
    if form == "D":
        return (1 - 2 * p[f"eta_{group}"]) * p[f"shift_{group}"]
    if form != "C":
        return p[f"bias_{group}"]
    skew = p[f"skew_{group}"]
    mean = np.sqrt(2 / np.pi) * skew / np.hypot(1, skew)  # of the standard skew normal
    scale = p[f"scatter_{group}"] / np.sqrt(1 - mean**2)
    return p[f"bias_{group}"] + scale * (skew_normal_mode(skew) - mean)


def normal_equivalent(form: str, width: float, sigma: Array) -> Array:
    """The σ_sys of each absorber that stands for that `width`."""
    scales = {"B": 1 / np.sqrt(2 * np.log(2)), "D": sigma}
    return np.broadcast_to(width * scales.get(form[0], 1.0), sigma.shape)
