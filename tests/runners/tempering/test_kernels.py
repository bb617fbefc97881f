"""One harness for every kernel: walkers that start in equilibrium must stay there."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

from runners import Model
from runners.densities.mixture import Mixture
from runners.evaluator import Evaluator
from runners.tempering.kernels import Coordinate, CrankNicolson, Independence, Kernel, RandomWalk
from runners.tempering.swaps import SwapStatistics, swap
from runners.tempering.walkers import Walkers, metropolis
from tests.densities import FOLDINGS, ill_fitting_mixtures

BETAS, WALKERS, STEPS = np.array([0, 0.2, 1]), 4000, np.full(3, 0.5)
MODEL = Model(dict.fromkeys("xy", stats.norm()), lambda p: -2 * ((p["x"] - 1) ** 2 + p["y"] ** 2))
KERNELS = {
    "independence": Independence,
    "Crank–Nicolson": lambda mixture: CrankNicolson(mixture, STEPS),
    "coordinate": lambda mixture: Coordinate(),
    "random walk": lambda mixture: RandomWalk(STEPS),
}


@dataclass
class HalfRatio(Kernel):
    kernel: Kernel

    def propose(self, z, rng):
        proposal, log_hastings = self.kernel.propose(z, rng)
        return proposal, 0.5 * log_hastings


def least_p_value(make, folding="none"):
    """The model has none of the foldings' symmetries, which must not matter."""
    rng, evaluator = np.random.default_rng(1), Evaluator.of(MODEL)
    sd = (1 + 4 * BETAS[:, None, None]) ** -0.5
    mean = (1 - sd**2) * np.array([1, 0])
    z = mean + sd * rng.standard_normal((3, WALKERS, 2))
    hot, cold = ill_fitting_mixtures(rng, FOLDINGS[folding])
    kernel = make(Mixture.stack([hot, hot, cold]))
    walkers = Walkers(BETAS, z.copy(), evaluator.log_likelihood(z))
    statistics, moved = SwapStatistics.of(walkers), 0
    for _ in range(12):
        moved += metropolis(walkers, kernel, evaluator, rng)[1:].mean()
        swap(walkers, statistics, rng)
    assert moved > 1
    assert walkers.log_likelihood == pytest.approx(evaluator.log_likelihood(walkers.z))
    return stats.kstest((walkers.z - mean) / sd, stats.norm.cdf, axis=1).pvalue.min()


@pytest.mark.parametrize("name", KERNELS)
def test_kernel_keeps_every_rung_invariant(name):
    assert least_p_value(KERNELS[name]) > 1e-4


@pytest.mark.parametrize("folding", ["swap", "flip"])
@pytest.mark.parametrize("name", ["independence", "Crank–Nicolson"])
def test_a_false_symmetry_leaves_the_rungs_invariant(name, folding):
    assert least_p_value(KERNELS[name], folding) > 1e-4


@pytest.mark.parametrize("name", ["independence", "Crank–Nicolson", "coordinate"])
def test_the_harness_catches_a_wrong_hastings_ratio(name):
    assert least_p_value(lambda mixture: HalfRatio(KERNELS[name](mixture))) < 1e-4
