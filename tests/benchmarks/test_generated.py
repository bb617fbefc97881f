"""The generator's known values, by second methods."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from benchmarks.generated import FAMILIES, LARGEST_ERROR, family_of, problem
from benchmarks.generated.linear import log_evidence
from benchmarks.generated.mixtures import over_allocations
from benchmarks.generated.periodogram import Periodogram
from benchmarks.generated.quadrature import adaptive, midpoints
from benchmarks.parts import log_normal


def test_each_family_makes_at_least_8_percent():
    counts = Counter(map(family_of, range(12_345, 13_345)))
    assert set(counts) == set(FAMILIES) and min(counts.values()) >= 80


@pytest.mark.parametrize("seed", range(len(FAMILIES)), ids=family_of)
def test_a_finer_grid_gives_the_same_value(seed):
    known, finer = problem(seed), problem(seed, fineness=2)
    assert known.description == finer.description and known.error <= LARGEST_ERROR
    assert known.log_z == pytest.approx(finer.log_z, abs=known.error + finer.error)


# Problems whose data are so weak that a plain mean over the prior converges.
@pytest.mark.parametrize("seed", [11, 28, 53, 128, 283, 434], ids=family_of)
def test_the_models_mean_likelihood_is_the_known_value(seed):
    known, rng = problem(seed), np.random.default_rng(1)
    model, weights = known.build(), []
    for _ in range(40):
        p = model.prior.sample(5000, rng)
        kept = model.constraint(p) if model.constraint else slice(None)
        weights.extend(np.exp(model.log_likelihood(p) - known.log_z)[kept])
    assert stats.sem(weights) < 0.05
    assert np.mean(weights) == pytest.approx(1, abs=4 * stats.sem(weights))


def test_quadrature_finds_a_peak_far_narrower_than_its_cells():
    def log_f(x, y):
        return np.logaddexp(log_normal(x, 0, 1), log_normal(x, 31.7, 0.05)) + log_normal(y, 3, 0.1)

    assert adaptive(log_f, [np.linspace(-50, 50, 11)] * 2, 1).log_z == pytest.approx(
        np.log(2), 1e-5
    )


def test_the_sum_over_subsets_is_that_over_every_allocation():
    factors, bits = np.random.default_rng(1).normal(0, 3, (4, 32)), 2 ** np.arange(5)
    terms = [
        sum(factors[k][bits[np.array(labels) == k].sum()] for k in range(4))
        for labels in product(range(4), repeat=5)
    ]
    assert over_allocations(list(factors), 5) == pytest.approx(logsumexp(terms))


def test_the_flood_fill_gives_the_integral_over_all_pairs_of_frequencies():
    rng = np.random.default_rng(1)
    t = rng.random(30)
    y = 3 * np.sin(2 * np.pi * 3 * t) + 0.7 * np.cos(2 * np.pi * 6 * t) + rng.normal(size=30)

    def log_f(*frequencies):
        waves = [wave(2 * np.pi * np.outer(f, t)) for f in frequencies for wave in (np.sin, np.cos)]
        design = np.stack([np.ones_like(waves[0]), *waves], axis=-1)
        return log_evidence(y, design, np.full(5, 10.0), np.ones((1, 1)))

    direct = adaptive(log_f, [np.linspace(1, 8, 15)] * 2, 1).log_z - log_normal(y, 0, 1).sum()
    f, log_weights = midpoints(1, 8, 300)
    for starts in (None, np.searchsorted(f, [3, 6])):
        gain = Periodogram(t, y, f, 10.0).pair_gain(10.0, log_weights, starts)
        assert gain == pytest.approx(direct, abs=4e-4)
