"""Modes that no draw from the prior comes near, against closed forms and quadrature."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from benchmarks.generated import problem
from benchmarks.known import two_peaks
from runners import Fit, Model, Periodic, estimate_evidence
from runners.densities.folding import Symmetry
from runners.modes import search

NEEDLE = two_peaks(5, (0.5, 0, 0.3), (0.5, 0.3, 0.003))
TIP = {f"x{index}": 0.3 for index in range(5)}


def assert_agrees(result, exact):
    assert abs(result.log_z - exact) < 4 * result.log_z_error


def test_modes_are_listed_with_their_places_and_shares():
    result = estimate_evidence(two_peaks(3, (0.7, -0.8, 0.1), (0.3, 0.8, 0.1)).build())
    assert [mode.share for mode in result.modes] == pytest.approx([0.7, 0.3], abs=0.02)
    assert [mode.place["x0"] for mode in result.modes] == pytest.approx([-0.79, 0.79], abs=0.02)
    assert all(mode.copies == 1 and mode.found_by for mode in result.modes)
    assert len(result.search.added) >= 3
    assert sum(result.search.added[-2:]) < result.log_z_error
    assert 0 < result.search.prior_draws < result.search.calls < result.likelihood_calls


def test_a_needle_is_missed_until_a_hint_names_it():
    assert estimate_evidence(NEEDLE.build()).log_z < NEEDLE.log_z - 0.5
    result = estimate_evidence(replace(NEEDLE.build(), hints=[TIP]))
    assert_agrees(result, NEEDLE.log_z)
    assert "hint" in max(result.modes, key=lambda mode: mode.log_likelihood).found_by


def test_a_useless_hint_changes_no_answer():
    known = two_peaks(2, (0.5, 0, 0.3), (0.5, 0.3, 0.1))
    assert_agrees(estimate_evidence(replace(known.build(), hints=[{"x0": 5.0}])), known.log_z)


def test_a_best_fit_is_held_against_the_estimate():
    model = NEEDLE.build()
    height = model.log_likelihood({name: np.array([value]) for name, value in TIP.items()})
    result = estimate_evidence(replace(model, best_fit=lambda: Fit(TIP, height.item())))
    assert_agrees(result, NEEDLE.log_z)


def test_so_is_a_point_that_was_evaluated_in_passing(monkeypatch):
    def passes_by(landscape):
        landscape.log_likelihood(np.full((1, 5), 0.303))
        return np.empty((0, 5))

    monkeypatch.setitem(search.SEARCHES, "passing", passes_by)
    result = estimate_evidence(NEEDLE.build())
    assert_agrees(result, NEEDLE.log_z)
    assert "audit" in max(result.modes, key=lambda mode: mode.log_likelihood).found_by


def test_a_mode_far_beyond_a_plateau_is_found():
    """Each datum is signal or background, so ln L is flat over all the prior's bulk."""
    y = 12 + 0.1 * stats.norm.ppf((np.arange(20) + 0.5) / 20)

    def log_likelihood(p):
        return np.logaddexp(stats.norm.logpdf(y, p["mu"][:, None], 0.1), -5).sum(axis=1)

    grid = np.arange(-8, 14, 0.002)
    exact = special.logsumexp(log_likelihood({"mu": grid}) + stats.norm.logpdf(grid), b=0.002)
    result = estimate_evidence(Model({"mu": stats.norm()}, log_likelihood))
    assert_agrees(result, exact)
    assert result.modes[0].place["mu"] == pytest.approx(12, abs=0.05)


def test_so_is_one_that_lies_out_along_several_coordinates_at_once():
    """Five points at (4, 4, 4) outweigh two at the centre, and make outliers of them."""
    y = np.array([[4.0] * 3] * 5 + [[0.0] * 3] * 2)

    def log_likelihood(p):
        near = stats.norm.logpdf(y, np.column_stack(list(p.values()))[:, None], 0.3).sum(axis=2)
        return np.logaddexp(near, -10).sum(axis=1)

    # Sum over which points are outliers. The two groups are too far apart to share a mode.
    def group(size, place):
        k = np.arange(1, size + 1)
        each = stats.norm.logpdf(place, 0, np.sqrt(1 + 0.09 / k)) - np.log(k) / 2
        each -= (k - 1) * np.log(0.3 * np.sqrt(2 * np.pi))
        return special.logsumexp(3 * each - 10 * (7 - k), b=special.comb(size, k))

    exact = special.logsumexp([group(5, 4), group(2, 0), -70])
    assert_agrees(
        estimate_evidence(Model(dict.fromkeys("abc", stats.norm()), log_likelihood)), exact
    )


def clusters(count, priors=None, **keywords):
    """Well separated values, each measured by one of `count` interchangeable means."""
    y = np.linspace(-4, 4, count)

    def log_likelihood(p):
        means = np.array(list(p.values()))[..., None]
        return special.logsumexp(stats.norm.logpdf(y, means, 0.05), axis=0).sum(axis=1)

    priors = priors or [stats.uniform(-5, 10)] * count
    return Model(dict(zip("edcba", priors, strict=False)), log_likelihood, **keywords)


@pytest.mark.slow
def test_120_copies_cost_little_more_than_one():
    windows = [stats.uniform(centre - 1, 2) for centre in np.linspace(-4, 4, 5)]
    one, all_ = (estimate_evidence(clusters(5, priors)) for priors in (windows, None))
    assert_agrees(one, -5 * np.log(2))
    assert_agrees(all_, np.log(120 / 10**5))
    assert [mode.copies for mode in all_.modes] == [120]
    assert all_.likelihood_calls < 2 * one.likelihood_calls
    draws = all_.chain.pool.posterior_draws(4000, np.random.default_rng(0))
    assert np.mean(draws["a"] > 3) == pytest.approx(0.2, abs=0.03)


@pytest.mark.slow
def test_an_ordering_constraint_leaves_the_evidence_as_it_is():
    model = clusters(4, constraint=lambda p: (np.diff(list(p.values()), axis=0) > 0).all(axis=0))
    assert_agrees(estimate_evidence(model), np.log(24 / 10**4))


def test_each_copy_is_weighted_by_its_own_prior():
    priors = [stats.norm(0, 3), stats.norm(1, 3), stats.uniform(-5, 10)]
    y = np.linspace(-4, 4, 3)
    each = np.array([prior.pdf(y) for prior in priors])
    orders = np.array([[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]])
    result = estimate_evidence(clusters(3, priors))
    assert_agrees(result, np.log(each[np.arange(3), orders].prod(axis=1).sum()))
    assert len(result.modes) == 6


@pytest.mark.slow
def test_120_copies_are_all_found_where_no_folding_serves(monkeypatch):
    monkeypatch.setattr(search, "find_symmetry", lambda *_: Symmetry())
    five_lines = problem(40023)
    assert_agrees(estimate_evidence(five_lines.build()), five_lines.log_z)


def test_a_thousand_sign_flips_are_one_mode():
    def log_likelihood(p):
        return stats.norm.logpdf(np.abs(list(p.values())), 1, 0.05).sum(axis=0)

    result = estimate_evidence(Model({f"x{i}": stats.norm() for i in range(10)}, log_likelihood))
    assert_agrees(result, 10 * math.log(2 * stats.norm.pdf(1, 0, np.hypot(1, 0.05))))
    assert [mode.copies for mode in result.modes] == [1024]


def test_one_period_among_ten_thousand_is_found():
    rng = np.random.default_rng(5)
    t = rng.uniform(-0.5, 0.5, 40)
    y = np.sin(2 * np.pi * 7321.4 * t + 1) + 0.3 * rng.standard_normal(40)

    def log_likelihood(p):
        wave = np.sin(2 * np.pi * p["f"][:, None] * t + p["phase"][:, None])
        return -0.5 * (((y - wave) / 0.3) ** 2).sum(axis=1)

    # Every other peak lies over 50 lower.
    f, phase = np.meshgrid(np.arange(7321, 7322, 0.002), np.arange(0, 2 * np.pi, 0.02))
    heights = log_likelihood({"f": f.ravel(), "phase": phase.ravel()})
    exact = special.logsumexp(heights, b=0.002 * 0.02 / (2 * np.pi * 10_000))
    model = Model({"f": stats.uniform(0, 10_000), "phase": Periodic()}, log_likelihood)
    assert_agrees(estimate_evidence(model), exact)


@pytest.mark.parametrize("prior", [Periodic(), stats.uniform(0, 2 * np.pi)])
def test_a_ridge_that_winds_round_two_angles_is_whole(prior):
    def log_likelihood(p):
        return 400 * (np.cos(p["omega"] + p["M"] - 0.7) - 1) + np.cos(p["omega"] - 2)

    result = estimate_evidence(Model(dict.fromkeys(("omega", "M"), prior), log_likelihood))
    assert_agrees(result, np.log(special.i0e(400) * special.i0(1)))
    assert len(result.modes) == 1


@pytest.mark.slow
def test_an_alias_is_found_though_it_fits_only_with_another_weak_period():
    """Of this simulated problem's Z, 40% lies at aliases of the strong signal."""
    known = problem(30045)
    result = estimate_evidence(known.build(), precision=0.1)
    assert_agrees(result, known.log_z)
