"""The solar evidences, against importance sampling and closed forms."""

import numpy as np
import pytest
from scipy import special, stats

from runners import estimate_evidence
from tracker.papers.solar import PROBLEM

# Exact ln Z under unit, normalised and scatter; then the best-fitting B.
EXACT = {
    ("yearly", "F1"): (-1616.906, -33.946, -223.637, 62.71),
    ("yearly", "F2"): (-1588.811, -33.461, -223.059, 64.61),
    ("yearly", "R1"): (-1738.741, -36.501, -226.497, 63.18),
    ("yearly", "R2"): (-1686.136, -35.035, -224.912, 66.57),
    ("monthly", "F1"): (-44492.086, -67.723, -2881.040, 62.69),
    ("monthly", "F2"): (-44204.721, -67.088, -2878.330, 64.29),
    ("monthly", "R1"): (-48566.894, -73.746, -2915.098, 63.27),
    ("monthly", "R2"): (-47663.208, -72.375, -2907.999, 66.47),
}
ERROR_MODELS = ("unit", "normalised", "scatter")
ERRORS = {"yearly": (0.01, 0.004, 0.004), "monthly": (0.013, 0.004, 0.006)}  # Of the exact values
F3_LOW, F3_HIGH = np.array([50, 0, -0.01, -5e-5]), np.array([80, 2, 0.01, 5e-5])
NORMAL = np.random.default_rng(1).standard_normal((40_000, 4))


def assert_agrees(result, exact, error):
    assert abs(result.log_z - exact) < 4 * np.hypot(result.log_z_error, error)


@pytest.fixture(scope="module")
def series(public_data):
    public_data("penticton_radio_flux.csv"), public_data("monthssn.dat")
    return {c: PROBLEM.datasets["penticton"]({"cadence": c}) for c in ("yearly", "monthly")}


@pytest.mark.slow
@pytest.mark.parametrize("error_model", ERROR_MODELS)
@pytest.mark.parametrize(("cadence", "hypothesis"), EXACT)
def test_evidence_and_best_fit_are_the_exact_values(series, cadence, hypothesis, error_model):
    result = estimate_evidence(PROBLEM.build(series[cadence], hypothesis, error_model, {}))
    *exact, background = EXACT[cadence, hypothesis]
    assert result.trusted
    column = ERROR_MODELS.index(error_model)
    assert_agrees(result, exact[column], ERRORS[cadence][column])
    assert result.summaries[0].max_likelihood == pytest.approx(background, abs=0.01)


@pytest.mark.slow
def test_laplace_says_that_it_fails_where_r2_is_pinned_at_its_bound(series):
    pinned = estimate_evidence(PROBLEM.build(series["monthly"], "R2", "unit", {}))
    assert "bound" in pinned.estimates["laplace"].note
    free = estimate_evidence(PROBLEM.build(series["monthly"], "F2", "unit", {}))
    assert not free.estimates["laplace"].note
    assert free.estimates["laplace"].log_z == pytest.approx(
        EXACT["monthly", "F2"][0], abs=4 * ERRORS["monthly"][0]
    )


def cubic_log_evidence(table, sigma, rho=0.0, power=1.0):
    """F3's ln Z at each σ. The law is linear, so its likelihood is normal in the parameters."""
    columns = np.column_stack([np.vander(table["sunspots"], 4, increasing=True), table["flux"]])
    white = np.vstack([columns[0], (columns[1:] - rho * columns[:-1]) / np.sqrt(1 - rho**2)])
    # In these coordinates the prior is the unit cube.
    design, flux = white[:, :4] * (F3_HIGH - F3_LOW), white[:, 4] - white[:, :4] @ F3_LOW
    best, (squares,), *_ = np.linalg.lstsq(design, flux)
    covariance = np.linalg.inv(design.T @ design) / power
    peak = -0.5 * (squares / sigma**2 + len(table) * np.log(2 * np.pi * sigma**2))
    peak -= 0.5 * (len(table) - 1) * np.log(1 - rho**2)
    volume = 0.5 * np.linalg.slogdet(2 * np.pi * covariance)[1] + 4 * np.log(sigma)

    # The share of that normal inside the cube: each draw is inside for one interval of σ.
    faces = (np.array([[[0]], [[1]]]) - best) / (NORMAL @ np.linalg.cholesky(covariance).T)
    enters, leaves = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
    entered, left = (
        np.sort(edge[enters < leaves]).searchsorted(sigma) for edge in (enters, leaves)
    )
    with np.errstate(divide="ignore"):
        return power * peak + volume + np.log((entered - left) / len(NORMAL))


def closed_form(table, error_model):
    if error_model in ("unit", "normalised"):
        power = 1 / len(table) if error_model == "normalised" else 1
        return cubic_log_evidence(table, 1.0, power=power)
    sigma = np.arange(1, 120, 0.1)
    rhos = (np.arange(100) + 0.5) / 100 if error_model == "ar1" else [0.0]
    terms = [cubic_log_evidence(table, sigma, rho) for rho in rhos]
    return special.logsumexp(terms + stats.halfnorm.logpdf(sigma, 0, 20), b=0.1 / len(rhos))


@pytest.mark.parametrize("error_model", PROBLEM.error_models)
@pytest.mark.parametrize("cadence", ["yearly", pytest.param("monthly", marks=pytest.mark.slow)])
def test_f3_has_its_closed_form(series, cadence, error_model):
    result = estimate_evidence(PROBLEM.build(series[cadence], "F3", error_model, {}))
    assert result.trusted
    # The closed form counts draws for its share of the cube, which is good to about this.
    assert_agrees(result, closed_form(series[cadence], error_model), len(NORMAL) ** -0.5)
