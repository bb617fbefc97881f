"""Non-reversible swaps between rungs (Syed et al. 2022), and the trips that they make."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.tempering.walkers import Walkers

_NEW, _RISING, _FALLING = 0, 1, 2


@dataclass
class SwapStatistics:
    """Running totals of what the walkers did.

    Attributes:
        moved: (K,), the sum over steps of the share of walkers that moved.
        swapped: (K − 1,), likewise for swaps, which each pair tries on every other step.
        headings: (K, W), whether a state last touched the prior or, since then, the posterior.
    """

    moved: Array
    swapped: Array
    headings: Array
    steps: int = 0
    round_trips: int = 0

    @classmethod
    def of(cls, walkers: Walkers) -> "SwapStatistics":
        rungs = len(walkers.betas)
        headings = np.full(walkers.log_likelihood.shape, _NEW)
        return cls(np.zeros(rungs), np.zeros(rungs - 1), headings)


def swap(walkers: Walkers, statistics: SwapStatistics, rng: np.random.Generator) -> None:
    """Try to swap the even pairs of rungs or, on the next step, the odd pairs."""
    hot = np.arange(statistics.steps % 2, len(walkers.betas) - 1, 2)
    log_ratio = np.diff(walkers.betas)[hot, None] * (
        walkers.log_likelihood[hot] - walkers.log_likelihood[hot + 1]
    )
    accepted = log_ratio > -rng.standard_exponential(log_ratio.shape)
    pair, replica = np.nonzero(accepted)
    rung = hot[pair]
    for array in (walkers.z, walkers.log_likelihood, statistics.headings):
        array[rung, replica], array[rung + 1, replica] = (
            array[rung + 1, replica],
            array[rung, replica],
        )
    statistics.swapped[hot] += accepted.mean(axis=1)
    statistics.steps += 1
    statistics.round_trips += int((statistics.headings[0] == _FALLING).sum())
    statistics.headings[0] = _RISING
    statistics.headings[-1, statistics.headings[-1] == _RISING] = _FALLING
