"""Choosing the draws to store, with weights that make up for the rest."""

import numpy as np

from runners.arrays import Array


def thin(
    weights: Array, tempered: Array, size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """About `size` indices, and the chance that each had of being chosen.

    Half the room goes to the tempered draws alike, which carry sweeps to other priors, and
    half goes by posterior weight. Dividing weights by the chances keeps every sum unbiased.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), np.ones(len(weights))
    merit = tempered / max(tempered.sum(), 1) + 0.7 * weights / weights.sum() + 0.3 / len(weights)
    chances = np.minimum(merit * size / merit.sum(), 1)
    for _ in range(8):  # Hand the room that certain draws cannot use to the others.
        chances = np.minimum(chances * size / chances.sum(), 1)
    # Systematic sampling never overshoots `size`; the shuffle keeps it blind to the draws' order.
    order = rng.permutation(len(weights))
    hits = np.diff(np.floor(np.cumsum(chances[order]) + rng.random()), prepend=0) > 0
    chosen = np.sort(order[hits])
    return chosen, chances[chosen]
