"""Starts at the places that the model's author has named."""

import numpy as np

from runners.arrays import Array
from runners.modes.landscape import Landscape, highest

_STARTS = 2


def hints(landscape: Landscape) -> Array:
    """The parameters that a hint leaves out come from a known peak, the prior, or a mix of both."""
    evaluator, rng = landscape.evaluator, landscape.rng
    starts = [np.empty((0, landscape.dimension))]
    shape = landscape.breadth // 2, landscape.dimension
    for hint in evaluator.model.hints:
        kept = rng.random(shape) < rng.random((shape[0], 1))
        z = np.where(kept, landscape.bases[0].summit, rng.standard_normal(shape))
        values = {name: np.full(len(z), value) for name, value in hint.items()}
        exact = evaluator.locate(z, values)
        # A value is given to a few digits, and its peak may be narrower than the last of them.
        blurred = exact + 10 ** rng.uniform(-5, -2, shape) * rng.standard_normal(shape)
        starts += [highest(z, landscape.height(z), _STARTS) for z in (exact, blurred)]
    return np.concatenate(starts)
