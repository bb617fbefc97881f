"""One coordinate scanned across its prior and far into the tails, with the rest held at a peak."""

import numpy as np
from scipy.special import ndtr, ndtri

from runners.arrays import Array, log_standard_normal
from runners.modes.landscape import Landscape, highest
from runners.modes.oscillations import oscillates, oscillation_peaks

_POINTS = 128
_STARTS = 12


def scans(landscape: Landscape) -> Array:
    """The other local maxima of each scan and, where ln L has steps, the best other steps."""
    rng, empty = landscape.rng, np.empty((0, landscape.dimension))
    maxima, heights, steps, oscillating = [empty], [np.empty(0)], [empty], []
    size, tails = min(_POINTS, landscape.breadth // 4), landscape.tails
    for base in landscape.bases:
        quantiles = (np.arange(size) + rng.random(size)) / size
        lines = [np.tile(base.summit, (size + len(tail) + 1, 1)) for tail in tails]
        for column, (z, tail) in enumerate(zip(lines, tails, strict=True)):
            z[:, column] = np.sort([*ndtri(quantiles), *tail, base.summit[column]])
        ends = np.cumsum([len(z) for z in lines])[:-1]
        profiles = np.split(landscape.log_likelihood(np.concatenate(lines)), ends)
        for column, (z, values) in enumerate(zip(lines, profiles, strict=True)):
            height = values + log_standard_normal(z)
            elsewhere = z[:, column] != base.summit[column]
            bulk = (np.abs(z[:, column]) < ndtri(1 - 1 / size)) & np.isfinite(values)
            if oscillates(values[bulk]).any():
                oscillating.append((base, column, ndtr(z[bulk, column])))
            elif 4 * (np.diff(values[bulk]) == 0).sum() > bulk.sum():
                order = np.argsort(-height)
                levels = order[np.unique(values[order], return_index=True)[1]]
                levels = levels[values[levels] != values[~elsewhere][0]]
                steps.append(highest(z[levels], height[levels], 3))
                continue
            padded = np.pad(values, 1, constant_values=-np.inf)
            top = elsewhere & (values > padded[:-2]) & (values >= padded[2:])
            top = np.flatnonzero(top)[np.argsort(-height[top])[:2]]
            maxima.append(z[top])
            heights.append(height[top])
    return np.concatenate(
        [
            highest(np.concatenate(maxima), np.concatenate(heights), _STARTS),
            rng.permutation(np.concatenate(steps))[: 2 * _STARTS],
            oscillation_peaks(landscape, oscillating),
        ]
    )
