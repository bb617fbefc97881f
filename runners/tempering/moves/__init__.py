"""Proposals. Each is a `Move`, and `CYCLE` is the order in which the sampler takes them."""

from runners.tempering.moves.coordinate import coordinate
from runners.tempering.moves.independence import independence
from runners.tempering.moves.local import local
from runners.tempering.moves.random_walk import random_walk
from runners.tempering.walkers import Move

CYCLE: list[Move] = [independence, local, independence, coordinate]

__all__ = ["CYCLE", "coordinate", "independence", "local", "random_walk"]
