"""The tail of importance weights (Vehtari et al. 2024, with Zhang & Stephens's 2009 fit)."""

import numpy as np

from runners.arrays import Array, normalised

INFINITE_VARIANCE = 0.5
"""Above this k the weights have no variance."""

UNRELIABLE = 0.7
"""Above this k their mean converges too slowly to use."""


def pareto_k(weights: Array, most: float = np.inf) -> float:
    """The shape of a generalised Pareto fit to the largest weights, `most` of them at most."""
    count = int(min(len(weights) / 5, 3 * np.sqrt(len(weights)), most))
    if count < 5:
        return 0.0
    tail = np.sort(np.partition(weights, -count - 1)[-count - 1 :])
    excess = (tail[1:] - tail[0]) / tail[-1]
    quartile = excess[int(count / 4 + 0.5) - 1]
    if quartile <= 1e-200:  # Either equal weights, or all the weight on a handful.
        return 0.0 if tail[0] > 0.01 * tail[-1] else np.inf
    grid = np.arange(1, 31 + int(np.sqrt(count)))
    slopes = 1 / excess[-1] + (1 - np.sqrt(len(grid) / (grid - 0.5))) / (3 * quartile)
    shapes = np.log1p(-slopes[:, None] * excess).mean(axis=1)
    slope = normalised(count * (np.log(-slopes / shapes) - shapes - 1)) @ slopes
    shape = np.log1p(-slope * excess).mean()
    return float((count * shape + 5) / (count + 10))
