"""Reweighted evidences against closed forms, and the flags against cases that would be wrong."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp, ndtr

from benchmarks.reweighting import LIKELIHOODS, trials
from runners import Categorical, Distribution, Model, estimate_evidence
from runners.evidence.prior_change import (
    OTHER_LIKELIHOOD,
    OTHER_PARAMETERS,
    WIDER_SUPPORT,
    PriorChange,
)


def change_from(model):
    return PriorChange(estimate_evidence(model).chain.pool, model)


def measured(p):
    return -0.5 * ((p["x"] - 0.5) / 0.3) ** 2 - np.log(0.3 * np.sqrt(2 * np.pi))


def assert_right(found, exact):
    assert found.reliable, found.reason
    assert abs(found.log_z - exact) < min(4 * found.error, 0.1)


@pytest.fixture(scope="module")
def normal():
    return change_from(Model({"x": stats.norm(0, 1)}, measured))


@pytest.fixture(scope="module")
def uniform():
    return change_from(Model({"x": stats.uniform(-2, 4)}, measured))


@pytest.mark.parametrize(("mean", "scale"), [(0, 0.05), (0, 3), (0, 1000), (1.5, 0.2), (-9, 10)])
def test_narrower_wider_and_moved_priors(normal, mean, scale):
    found = normal.evidence(Model({"x": stats.norm(mean, scale)}, measured))
    assert_right(found, stats.norm.logpdf(0.5, mean, np.hypot(scale, 0.3)))


def test_the_stored_prior_shifts_nothing(normal):
    assert normal.evidence(Model({"x": Distribution(stats.norm, 0, 1)}, measured)).shift == 0


@pytest.mark.parametrize(("mean", "scale"), [(8, 0.5), (-30, 1), (0.5, 1e-6)])
def test_a_prior_with_no_draws_in_it_is_flagged(normal, mean, scale):
    assert not normal.evidence(Model({"x": stats.norm(mean, scale)}, measured)).reliable


def test_a_spike_between_two_draws_is_flagged(normal):
    """Every weight is half what it was, and the weights could not look healthier."""
    edges = [-4, 0.5, 0.5 + 1e-9, 4]
    spiked = stats.rv_histogram(([0.25, 0.5, 0.25], edges), density=False)()
    found = normal.evidence(Model({"x": spiked}, measured))
    assert found.ess > 5000
    assert "where no draws are" in found.reason


@pytest.mark.parametrize("name", [name for name in LIKELIHOODS if name.startswith("second mode")])
def test_a_mode_that_only_the_new_prior_reaches_is_flagged(name):
    bumps = LIKELIHOODS[name]
    ones = np.ones(bumps.dimension)
    found = change_from(bumps.model(0 * ones, ones)).evidence(bumps.model(0 * ones, 20 * ones))
    assert bumps.log_z(0 * ones, 20 * ones) - found.log_z > 1
    assert not found.reliable


def test_a_prior_that_all_but_excludes_the_known_mode_is_flagged():
    """The draws cover this prior well, but a mode far out in the other parameter now dominates."""
    bumps, ones = LIKELIHOODS["second mode, diagonal"], np.ones(2)
    means, scales = np.array([8.0, 0]), np.array([0.9, 1])
    first_alone = replace(bumps, bumps=bumps.bumps[:1])
    assert bumps.log_z(means, scales) - first_alone.log_z(means, scales) > 4
    stored = bumps.model(0 * ones, ones)
    for seed in range(6):
        change = PriorChange(estimate_evidence(stored, seed=seed).chain.pool, stored)
        assert not change.evidence(bumps.model(means, scales)).reliable


def test_a_plateau_beyond_the_draws_is_flagged():
    bumps, one = LIKELIHOODS["low plateau"], np.ones(1)
    found = change_from(bumps.model(0 * one, one)).evidence(bumps.model(0 * one, 100 * one))
    without_plateau = replace(bumps, bumps=bumps.bumps[:1])
    assert bumps.log_z(0 * one, 100 * one) - without_plateau.log_z(0 * one, 100 * one) > 1
    assert not found.reliable


def test_narrower_support_is_right_and_wider_is_refused(uniform):
    found = uniform.evidence(Model({"x": stats.uniform(0, 1)}, measured))
    assert_right(found, np.log(2 * ndtr(0.5 / 0.3) - 1))
    for wider in (stats.uniform(-2, 4.001), stats.uniform(-1.9, 4), stats.norm(0, 1)):
        assert uniform.evidence(Model({"x": wider}, measured)).reason == WIDER_SUPPORT


def test_other_parameters_are_refused(normal):
    model = Model({"x": stats.norm(0, 1), "y": stats.norm(0, 1)}, measured)
    assert normal.evidence(model).reason == OTHER_PARAMETERS


def cut_at(limit):
    return Model({"x": stats.norm(0, 1)}, lambda p: np.where(p["x"] < limit, measured(p), -np.inf))


def test_any_change_of_likelihood_is_refused(normal):
    prior = {"x": stats.norm(0, 1)}
    for model in (
        Model(prior, lambda p: measured(p) + 1e-3),
        Model(prior, measured, power=0.5),
        cut_at(1.2),
    ):
        assert normal.evidence(model).reason == OTHER_LIKELIHOOD


def test_a_looser_cut_in_the_likelihood_is_refused():
    assert change_from(cut_at(0.5)).evidence(cut_at(0.55)).reason == OTHER_LIKELIHOOD


def test_a_constraint_is_normalised_again():
    def above(limit, scale):
        return Model({"x": stats.norm(0, scale)}, measured, constraint=lambda p: p["x"] > limit)

    def exact(limit, scale):
        total = np.hypot(scale, 0.3)
        kept = stats.norm.sf(limit, 0.5 * scale**2 / total**2, 0.3 * scale / total)
        return stats.norm.logpdf(0.5, 0, total) + np.log(kept / ndtr(-limit / scale))

    change = change_from(above(0.2, 1))
    assert change.evidence(above(0.2, 1)).shift == 0
    assert_right(change.evidence(above(0.6, 1)), exact(0.6, 1))
    assert_right(change.evidence(above(0.2, 0.3)), exact(0.2, 0.3))
    assert change.evidence(above(0.1, 1)).reason == WIDER_SUPPORT


def test_a_conditional_prior():
    def model(spread):
        priors = {"m": stats.norm(0, 1), "x": lambda p: Distribution(stats.norm, p["m"], spread)}
        return Model(priors, measured)

    found = change_from(model(1)).evidence(model(0.3))
    assert_right(found, stats.norm.logpdf(0.5, 0, np.sqrt(1 + 0.3**2 + 0.3**2)))


def test_a_discrete_prior():
    values = np.array([0, 1, 0.5])

    def model(weights):
        return Model({"x": Categorical(values, weights), "y": stats.norm(0, 1)}, measured)

    change = change_from(model([1, 1, 1e-12]))
    exact = logsumexp(measured({"x": values}), b=[0.1, 0.9, 0])
    assert_right(change.evidence(model([0.1, 0.9, 0])), exact)
    assert not change.evidence(model([1, 1, 1])).reliable


def test_a_model_with_no_parameter():
    change = change_from(Model({}, lambda p: -3.0))
    assert change.evidence(Model({}, lambda p: -3.0)).log_z == -3
    assert change.evidence(Model({}, lambda p: -4.0)).reason == OTHER_LIKELIHOOD


@pytest.mark.slow
def test_reliable_points_lie_within_their_errors():
    # The points of one run err together, so it is the number of runs that gives this its power.
    runs = product(LIKELIHOODS.values(), range(10))
    found = pd.DataFrame(row for bumps, seed in runs for row in trials(bumps, seed, 30))
    reliable = found[found["reliable"]]
    assert len(reliable) > 0.3 * len(found)
    assert (reliable["errors"] < 2).mean() > 0.92
    assert (reliable["errors"] < 4).mean() > 0.995
    assert reliable["miss"].max() < 0.15


@pytest.mark.parametrize("name", ["narrow", "low plateau", "second mode at 7"])
def test_what_a_frugal_run_marks_reliable_is_right(name):
    rows = [row for seed in (11, 12, 13) for row in trials(LIKELIHOODS[name], seed, 60, "frugal")]
    errors = [row["errors"] for row in rows if row["reliable"]]
    assert len(errors) >= 3
    assert max(errors) < 4
