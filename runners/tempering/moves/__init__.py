"""Proposals. Each is a `Move`, and `CYCLE` is the order in which the sampler takes them."""

import numpy as np

from runners.arrays import Array
from runners.target import Target
from runners.tempering.moves.coordinate import coordinate
from runners.tempering.moves.independence import independence
from runners.tempering.moves.local import local
from runners.tempering.moves.random_walk import random_walk
from runners.tempering.walkers import Move, Walkers, step, tune

CYCLE: list[Move] = [independence, local, independence, coordinate]

__all__ = ["CYCLE", "coordinate", "cycle", "independence", "local", "random_walk"]


def cycle(
    walkers: Walkers, count: int, target: Target, rng: np.random.Generator, adapt: bool
) -> Array:
    """Take the `count`th move of the cycle, and return which walkers moved."""
    move = CYCLE[count % len(CYCLE)]
    accepted = step(walkers, move, target, rng)
    if adapt and move is local:
        tune(walkers, accepted, goal=0.3, gain=2.0, largest=1.0)
    return accepted
