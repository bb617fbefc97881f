"""Metropolis–Hastings proposals. Each is a `Kernel`, and holds whatever it has learnt."""

import numpy as np

from runners.densities.mixture import Mixture
from runners.tempering.kernels.base import Kernel
from runners.tempering.kernels.coordinate import Coordinate
from runners.tempering.kernels.crank_nicolson import CrankNicolson
from runners.tempering.kernels.cycle import Cycle
from runners.tempering.kernels.independence import Independence
from runners.tempering.kernels.random_walk import RandomWalk

__all__ = [
    "Coordinate",
    "CrankNicolson",
    "Cycle",
    "Independence",
    "Kernel",
    "RandomWalk",
    "default_kernel",
]


def default_kernel(dimension: int) -> Cycle:
    """For one rung at the prior, until it is `fitted`."""
    prior = Mixture.of(np.ones(1), np.zeros((1, dimension)), np.eye(dimension)[None])
    independence, local = Independence(prior), CrankNicolson(prior, np.full(1, 0.7))
    return Cycle([independence, local, independence, Coordinate()])
