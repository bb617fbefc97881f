"""The copies of the main peak that no folding serves, as when components have unlike priors.

Each known copy shows a way to rearrange the main peak's values. Such rearrangements form a group,
so the product of two of them leads to a copy as well.
"""

from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from runners.arrays import Array
from runners.modes.images import images_of, swaps
from runners.modes.landscape import Landscape, highest

_LEVEL = 1.0  # In ln L. Unlike priors move the copies' summits a little.
_MATCH = 1.0  # In standard deviations
_PAIRS, _STARTS = 2000, 60
_IMAGED = 4
_SWAPS, _WIDEST = 64, 6  # Of columns to try, and in one component


def copies(landscape: Landscape) -> Array:
    """The products that are not known yet or, if there are none, images that may lead to more."""
    main, evaluator, rng = landscape.bases[0], landscape.evaluator, landscape.rng
    folding, none = landscape.findings.folding, np.empty((0, landscape.dimension))
    peaks = [
        peak
        for peak in landscape.findings.peaks
        if abs(peak.log_likelihood - main.log_likelihood) < _LEVEL
        and main.distances(folding.aligned(peak.summit[None], main.summit[None]))[0]
        > 4 * landscape.dimension
    ]
    if not peaks:
        return none
    z = np.array([main.summit, main.summit + main.scales, *(peak.summit for peak in peaks)])
    own, beside, *others = evaluator.own(z)
    widths = np.abs(beside - own) + 1e-300
    # Each is the main peak's columns in a new order, counted from 1 so that they can have signs.
    known = {tuple(range(1, len(own) + 1)): main}
    for peak, values in zip(peaks, others, strict=True):
        gaps = np.nan_to_num(np.abs(np.abs(values[:, None]) - np.abs(own)) / widths, nan=1e9)
        rows, order = linear_sum_assignment(gaps.clip(max=1e9))
        if gaps[rows, order].max() < _MATCH:
            flipped = np.abs(values - own[order]) > 2 * _MATCH * widths[order]
            known.setdefault(tuple(np.where(flipped, -1, 1) * (order + 1)), peak)
    if len(known) == 1:
        return none
    first, second = np.array(list(known))[rng.integers(len(known), size=(2, _PAIRS))]
    products = np.sign(first) * np.take_along_axis(second, np.abs(first) - 1, axis=1)
    new = np.array([row for row in dict.fromkeys(map(tuple, products)) if row not in known])
    if not len(new):
        chosen = rng.permutation(len(known))[:_IMAGED]
        starts = [images_of(landscape, [*known.values()][index]) for index in chosen]
        orbits = np.abs(list(known)).min(axis=0)
        return np.vstack([*starts, _between_orbits(landscape, orbits)])
    values = np.sign(new[:_STARTS]) * own[np.abs(new[:_STARTS]) - 1]
    places = evaluator.locate_own(np.tile(main.summit, (len(values), 1)), dict(enumerate(values.T)))
    return places[np.isfinite(places).all(axis=1)]


def _between_orbits(landscape: Landscape, orbits: Array) -> Array:
    """The main peak with columns swapped that no known copy swaps, one pair after another.

    A component unlike the rest must trade all its values at once, or a climb loses it.
    """
    main, columns = landscape.bases[0], range(landscape.dimension)
    apart = [(a, b) for a, b in combinations(columns, 2) if orbits[a] != orbits[b]]
    pairs, z = (each[:_SWAPS] for each in swaps(landscape, main.summit, apart))
    if not len(z):
        return z
    rows, orders = np.arange(len(z)), np.tile(columns, (len(z), 1))
    np.put_along_axis(orders, pairs, pairs[:, ::-1], axis=1)
    heights = landscape.height(z)
    for _ in range(_WIDEST - 1):
        free = (z == main.summit)[:, pairs].all(axis=2)
        trials, values = z[:, orders], np.full(free.shape, -np.inf)
        values[free] = landscape.height(trials[free])
        if not (better := values.max(axis=1) > heights).any():
            break
        z[better] = trials[rows, values.argmax(axis=1)][better]
        heights = np.maximum(heights, values.max(axis=1))
    z, first = np.unique(z, axis=0, return_index=True)
    return highest(z, heights[first], _IMAGED)
