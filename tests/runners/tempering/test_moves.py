"""One harness for every move: walkers that start in equilibrium must stay there."""

import numpy as np
import pytest
from scipy import stats

from runners import Model
from runners.target import Target
from runners.tempering import moves
from runners.tempering.fitting import fit_afresh, fit_mixture
from runners.tempering.mixture import Mixture
from runners.tempering.swaps import Traffic, swap
from runners.tempering.walkers import Walkers, step

BETAS, WALKERS = np.array([0, 0.2, 1]), 4000
MODEL = Model(dict.fromkeys("xy", stats.norm()), lambda p: -2 * ((p["x"] - 1) ** 2 + p["y"] ** 2))


def ill_fitting_mixture(rng):
    """Warped and of several components, so that every term of a Hastings ratio matters."""
    x = rng.normal(0.5, 0.6, 3000)
    y = rng.choice([-1, 1], 3000) * np.exp(0.8 * x) * rng.normal(0.3, 0.1, 3000) + 0.3 * x**2
    z = np.column_stack([x, y])
    cold = fit_afresh(z, np.ones(3000), rng, None)
    assert cold.size > 1
    assert len(cold.warp.drivers)
    hot = fit_mixture(1.5 * z, np.ones(3000), rng, cold)
    return Mixture.stack([hot, hot, cold])


def least_p_value(move):
    rng, target = np.random.default_rng(1), Target.of(MODEL)
    sd = (1 + 4 * BETAS[:, None, None]) ** -0.5
    mean = (1 - sd**2) * np.array([1, 0])
    z = mean + sd * rng.standard_normal((3, WALKERS, 2))
    walkers = Walkers(
        BETAS, z.copy(), target.log_likelihood(z), ill_fitting_mixture(rng), np.full(3, 0.5)
    )
    traffic, moved = Traffic.of(walkers), 0
    for _ in range(12):
        moved += step(walkers, move, target, rng)[1:].mean()
        swap(walkers, traffic, rng)
    assert moved > 2
    assert walkers.log_likelihood == pytest.approx(target.log_likelihood(walkers.z))
    return stats.kstest((walkers.z - mean) / sd, stats.norm.cdf, axis=1).pvalue.min()


@pytest.mark.parametrize(
    "move", [moves.independence, moves.local, moves.coordinate, moves.random_walk]
)
def test_move_keeps_every_rung_invariant(move):
    assert least_p_value(move) > 1e-4


@pytest.mark.parametrize("move", [moves.independence, moves.local, moves.coordinate])
def test_the_harness_catches_a_wrong_hastings_ratio(move):
    def broken(walkers, rng):
        proposal, log_hastings = move(walkers, rng)
        return proposal, 0.5 * log_hastings

    assert least_p_value(broken) < 1e-4


def test_a_mixtures_density_is_that_of_its_draws():
    rng = np.random.default_rng(2)
    mixture = ill_fitting_mixture(rng)
    z = mixture.sample(200_000, rng)
    # The chance of a box, by counting draws and by integrating the density over it.
    box = rng.uniform(0, 1, z.shape)
    integral = np.exp(mixture.log_density(box)).mean(axis=1)
    assert ((z > 0) & (z < 1)).all(axis=2).mean(axis=1) == pytest.approx(integral, abs=0.005)
