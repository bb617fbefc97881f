"""Maximum likelihood, the information criteria and Laplace, on a simulated straight line."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from runners import Fit, Model, estimate_evidence
from runners.evidence.maximum import maximise_likelihood

X = np.linspace(5, 6, 30)
Y = 1 + 2 * X + np.random.default_rng(1).normal(0, 0.3, 30)
DESIGN = np.column_stack([X**0, X])
LEAST_SQUARES = np.linalg.lstsq(DESIGN, Y)[0]
HIGHEST = stats.norm.logpdf(Y, DESIGN @ LEAST_SQUARES, 0.3).sum()


def line(slope=None):
    def log_likelihood(p):
        return stats.norm.logpdf(Y, p["a"][:, None] + p["b"][:, None] * X, 0.3).sum(axis=1)

    return Model(
        {"a": stats.norm(0, 2), "b": slope or stats.norm(0, 2)}, log_likelihood, observed=Y
    )


def test_a_linear_model_gives_the_textbook_values():
    result = estimate_evidence(line())
    mode = np.linalg.solve(DESIGN.T @ DESIGN + 0.09 / 4 * np.eye(2), DESIGN.T @ Y)
    exact = stats.multivariate_normal(0 * Y, 4 * DESIGN @ DESIGN.T + 0.09 * np.eye(30)).logpdf(Y)
    assert [s.max_likelihood for s in result.summaries] == pytest.approx(LEAST_SQUARES, abs=2e-3)
    assert [s.mode for s in result.summaries] == pytest.approx(mode, abs=2e-3)
    assert result.estimates["laplace"].log_z == pytest.approx(exact, abs=1e-4)
    assert result.estimates["laplace"].note == ""
    expected = {
        "aic": 4 - 2 * HIGHEST,
        "aicc": 4 + 12 / 27 - 2 * HIGHEST,
        "bic": 2 * np.log(30) - 2 * HIGHEST,
        "log_occam_factor": exact - stats.norm.logpdf(Y, DESIGN @ mode, 0.3).sum(),
    }
    assert {name: result.criteria[name] for name in expected} == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("slope", "words"),
    [
        (stats.uniform(0, 1.5), "truncates the peak, which lies on it"),
        (stats.uniform(0, LEAST_SQUARES[1] + 0.2), "of it outside"),
        (stats.randint(0, 5), "discrete parameter: b"),
    ],
)
def test_laplace_says_when_it_fails(slope, words):
    assert words in estimate_evidence(line(slope)).estimates["laplace"].note


def test_the_maximum_is_found_without_sampling():
    fit = maximise_likelihood(replace(line(), power=0.1), np.random.default_rng(1))
    assert fit.log_likelihood == pytest.approx(HIGHEST, abs=1e-4)


def test_a_models_own_best_fit_is_used():
    model = replace(line(), best_fit=lambda: Fit({"a": 0.5, "b": 9.0}, 123.0))
    result = estimate_evidence(model)
    assert result.criteria["max_log_likelihood"] == 123
    assert result.summaries[1].max_likelihood == 9
