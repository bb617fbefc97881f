"""The solar evidences, against importance sampling and closed forms."""

import numpy as np
import pytest
from scipy import integrate, stats

from runners import estimate_evidence
from tracker.papers.solar import PROBLEM

# Exact ln Z under unit, normalised and scatter, to 0.013; then the best-fitting B.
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
F3_LOW, F3_HIGH = np.array([50, 0, -0.01, -5e-5]), np.array([80, 2, 0.01, 5e-5])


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
    assert result.log_z == pytest.approx(exact[ERROR_MODELS.index(error_model)], abs=0.08)
    assert result.summaries[0].max_likelihood == pytest.approx(background, abs=0.01)


def test_laplace_says_that_it_fails_where_r2_is_pinned_at_its_bound(series):
    pinned = estimate_evidence(PROBLEM.build(series["monthly"], "R2", "unit", {}))
    assert "bound" in pinned.estimates["laplace"].note
    free = estimate_evidence(PROBLEM.build(series["monthly"], "F2", "unit", {}))
    assert not free.estimates["laplace"].note
    assert free.estimates["laplace"].log_z == pytest.approx(EXACT["monthly", "F2"][0], abs=0.08)


class Cubic:
    """F3 under AR(1) residuals. It is linear, so its likelihood is normal in the parameters."""

    def __init__(self, table, rho=0.0):
        columns = np.column_stack([np.vander(table["sunspots"], 4, increasing=True), table["flux"]])
        white = np.vstack([columns[0], (columns[1:] - rho * columns[:-1]) / np.sqrt(1 - rho**2)])
        # In these coordinates the prior is the unit cube.
        design, flux = white[:, :4] * (F3_HIGH - F3_LOW), white[:, 4] - white[:, :4] @ F3_LOW
        self.best, (self.squares,), *_ = np.linalg.lstsq(design, flux)
        self.covariance, self.size = np.linalg.inv(design.T @ design), len(table)
        self.log_jacobian = -0.5 * (self.size - 1) * np.log(1 - rho**2)

    def log_evidence(self, sigma, power=1.0):
        peak = -0.5 * (self.squares / sigma**2 + self.size * np.log(2 * np.pi * sigma**2))
        volume = 0.5 * np.linalg.slogdet(2 * np.pi * self.covariance)[1]
        return power * (peak + self.log_jacobian) + volume + 2 * np.log(sigma**2 / power)

    def share_inside(self, sigma):
        """The share of that normal within the prior's bounds."""
        rng = np.random.default_rng(1)
        draws = rng.multivariate_normal(self.best, sigma**2 * self.covariance, 200_000)
        return ((draws > 0) & (draws < 1)).all(axis=1).mean()


def over_sigma(cubic):
    sigma = np.geomspace(2, 120, 600)
    terms = cubic.log_evidence(sigma) + stats.halfnorm.logpdf(sigma, 0, 20)
    return terms.max() + np.log(integrate.simpson(np.exp(terms - terms.max()), x=sigma))


def closed_form(table, error_model):
    cubic = Cubic(table)
    if error_model in ("unit", "normalised"):
        power = 1 / len(table) if error_model == "normalised" else 1
        return cubic.log_evidence(1, power) + np.log(cubic.share_inside(power**-0.5))
    # With the scatter fitted, the bounds cut off too little to matter.
    assert cubic.share_inside(2 * np.sqrt(cubic.squares / len(table))) > 0.99
    if error_model == "scatter":
        return over_sigma(cubic)
    terms = np.array([over_sigma(Cubic(table, rho)) for rho in (np.arange(200) + 0.5) / 200])
    return terms.max() + np.log(np.exp(terms - terms.max()).mean())


@pytest.mark.parametrize("error_model", PROBLEM.error_models)
@pytest.mark.parametrize("cadence", ["yearly", pytest.param("monthly", marks=pytest.mark.slow)])
def test_f3_has_its_closed_form(series, cadence, error_model):
    result = estimate_evidence(PROBLEM.build(series[cadence], "F3", error_model, {}))
    assert result.trusted
    assert result.log_z == pytest.approx(closed_form(series[cadence], error_model), abs=0.08)
