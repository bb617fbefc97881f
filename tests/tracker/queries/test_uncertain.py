import math

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from tracker.queries.uncertain import Uncertain, log_mean, probabilities

VALUES, ERRORS = np.array([-700.0, -700.5, -702.0]), np.array([0.01, 0.03, 0.02])
INDEPENDENT = [
    Uncertain(value, {(run, run): error})
    for run, (value, error) in enumerate(zip(VALUES, ERRORS, strict=True))
]
SIMULATED = np.random.default_rng(1).normal(VALUES, ERRORS, (200_000, 3))


def test_two_runs_differ_with_their_errors_in_quadrature_whatever_their_seeds():
    for seed in (1, 2):
        difference = Uncertain(3.0, {(1, 1): 0.03}) - Uncertain(1.0, {(seed, 2): 0.04})
        assert (difference.value, difference.error) == pytest.approx((2, 0.05))


def test_a_value_minus_itself_is_exact():
    difference = INDEPENDENT[0] - INDEPENDENT[0]
    assert (difference.value, difference.error) == (0, 0)


def test_an_average_against_one_of_its_own_terms_has_the_simulated_scatter():
    simulated = logsumexp(SIMULATED, axis=1) - math.log(3) - SIMULATED[:, 0]
    found = log_mean(INDEPENDENT) - INDEPENDENT[0]
    assert found.value == pytest.approx(simulated.mean(), abs=1e-3)
    assert found.error == pytest.approx(simulated.std(), rel=0.01)


def test_probabilities_have_the_simulated_scatter():
    found = probabilities(INDEPENDENT)
    assert [p.value for p in found] == pytest.approx(softmax(VALUES))
    assert [p.error for p in found] == pytest.approx(softmax(SIMULATED, 1).std(0), rel=0.01)


def test_averaging_runs_of_one_seed_claims_no_gain_in_precision():
    same_seed = [Uncertain(0.0, {(1, run): 0.02}) for run in range(4)]
    assert log_mean(same_seed).error == pytest.approx(0.02)
