import numpy as np
import pandas as pd
import pytest

from runners.priors.angles import unit_vectors
from runners.problems.cmb import build, sky_of
from runners.problems.cmb.fits import fit_axis, penalties
from runners.problems.cmb.statistics import (
    Peak,
    mean_inter_angle,
    order_statistics,
    planarity_statistic,
)
from tests.cmb import ORDERS, REFERENCE, log_bayes_factors, order_powers, rotated, simulated_sky

GRID = np.arange(0, 360, 1.5), np.arange(0, 90.1, 1.5)


def gain(table, hypothesis):
    fits = [build(table, name, "", {}).best_fit() for name in (hypothesis, "isotropic")]
    return fits[0].log_likelihood - fits[1].log_likelihood, fits[0].parameters


def separation(first, second):
    return np.degrees(np.arccos(min(abs(unit_vectors(*first) @ unit_vectors(*second)), 1)))


def grid_gains(table, orders):
    """H_f of each multipole by axis and ε, at the best m′ and c_l."""
    epsilon, gains = np.geomspace(0.003, 1, 40), []
    for ell, allowed in orders.items():
        powers, size = order_powers(table, ell, *GRID), 2 * ell + 1
        share, terms = powers / powers[0].sum(), []
        for m in allowed:
            scale = share[:, m, None] + (1 - share[:, m, None]) / epsilon
            terms.append(-size / 2 * np.log(scale) - (size - (2 if m else 1)) / 2 * np.log(epsilon))
        gains.append(np.max(terms, axis=0))
    return np.array(gains)


@pytest.mark.parametrize(("name", "hypothesis"), REFERENCE)
def test_fits_match_the_reference(public_data, name, hypothesis):
    latitude, longitude, expected, orders, *_ = REFERENCE[name, hypothesis]
    found, fit = gain(pd.read_csv(public_data(f"alm_{name}.csv")).query("l <= 5"), hypothesis)
    assert found == pytest.approx(expected, abs=0.01)
    assert separation((fit["longitude"], fit["latitude"]), (longitude, latitude)) < 0.1
    assert "".join(str(value) for key, value in fit.items() if key.startswith("m")) == orders


@pytest.mark.parametrize("hypothesis", ["planarity", "m-preference", "mirror-parity"])
@pytest.mark.parametrize("seed", range(4))
def test_no_point_of_a_grid_beats_the_fit(hypothesis, seed):
    table = simulated_sky(seed)
    gains = grid_gains(table, ORDERS[hypothesis])
    assert -1e-9 < gain(table, hypothesis)[0] - gains.sum(axis=0).max() < 0.05
    apart = fit_axis(sky_of(table), ORDERS[hypothesis], common_epsilon=False)
    assert sum(apart.gains) > gains.max(axis=2).sum(axis=0).max() - 1e-9


def test_a_narrow_spike_is_found_however_the_sky_is_turned():
    table = simulated_sky(3)
    table.loc[table.l == 2, ["re", "im"]] = [[0.002, 0], [0, 0], [20, 5]]
    expected = grid_gains(table, {3: [3]})  # only the axis at the pole can use the spike
    assert expected.max() < 6
    found = [gain(rotated(table, *pole), "planarity")[0] for pole in [(0, 90), (33, 12), (200, 51)]]
    assert min(found) > 8
    assert np.ptp(found) < 0.01


@pytest.mark.parametrize("ell", [2, 3, 5])
def test_statistics_match_a_grid(ell):
    table = simulated_sky(5)
    powers = order_powers(table, ell, *GRID)
    q, peaks = planarity_statistic(sky_of(table), ell), order_statistics(sky_of(table), ell)
    assert q.value == pytest.approx((powers @ np.arange(ell + 1) ** 2).max(), rel=2e-3)
    highest = powers.max(axis=0) / powers[0].sum()
    assert [peak.value for peak in peaks.values()] == pytest.approx(highest[list(peaks)], abs=3e-3)
    m, peak = next(iter(peaks.items()))
    assert peak.value >= highest.max()
    there = order_powers(table, ell, [peak.longitude], [peak.latitude])[0]
    assert there[m] / there.sum() == pytest.approx(peak.value)


def test_mean_inter_angle_of_the_papers_own_axes():
    toh1 = [(58.5, -102.9), (62.1, -120.6), (57.6, -163.3), (48.6, -93.4)]
    lilc1 = [(0.9, 156.7), (63.0, -126.9), (56.7, -163.7), (48.6, -94.7)]
    for axes, published in ((toh1, 22.4), (lilc1, 51.4)):
        peaks = [Peak(0, longitude, latitude) for latitude, longitude in axes]
        assert mean_inter_angle(peaks) == pytest.approx(published, abs=0.1)


def test_penalties_are_the_papers():
    assert penalties(ORDERS["planarity"]) == pytest.approx((4.5, 3.73), abs=0.005)
    assert penalties(ORDERS["m-preference"]) == pytest.approx((9.33, 12.13), abs=0.005)
    assert np.isnan(penalties({2: (0, 1, 2)})[0])  # four parameters for five modes


@pytest.mark.parametrize(("name", "hypothesis"), REFERENCE)
def test_the_quadrature_that_checks_mirror_parity_gives_the_reference(
    public_data, name, hypothesis
):
    found = log_bayes_factors(pd.read_csv(public_data(f"alm_{name}.csv")), ORDERS[hypothesis])
    expected = REFERENCE[name, hypothesis][-2:]
    assert (found["conditional"], found["joint"]) == pytest.approx(expected, abs=0.002)
