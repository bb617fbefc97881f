import math

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from tests.lines import NOISE, X, Y, exact_log_bayes_factor, exact_log_z

pytestmark = pytest.mark.usefixtures("lines")


def rows(cli, *options):
    found = cli("table", "lines", "--format", "json", *options).json
    return {(row["hypothesis"], row["error_model"]): row for row in found}


def test_the_table_has_the_exact_evidences_and_parts_what_does_not_compare(cli):
    table = rows(cli)
    plain = [key for key in table if key[1] in NOISE]
    for key in plain:
        assert table[key]["trusted"]
        assert abs(table[key]["log_z"] - exact_log_z(*key)) < 4 * table[key]["log_z_error"]
    assert [row["group"] for row in table.values()] == [1, 1, 1, 1, 2, 2]
    expected = softmax([exact_log_z(*key) for key in plain])
    assert [table[key]["probability"] for key in plain] == pytest.approx(expected, rel=0.05)
    assert table["flat", "tempered"]["baseline"].endswith("/tempered")


def test_the_best_cell_is_exactly_level_with_itself(cli):
    table = rows(cli)
    best, other = table["line", "tight"], table["flat", "loose"]
    assert (best["log_bayes_factor"], best["log_bayes_factor_error"]) == (0, 0)
    assert other["log_bayes_factor"] == pytest.approx(other["log_z"] - best["log_z"])
    expected = math.hypot(other["log_z_error"], best["log_z_error"])
    assert other["log_bayes_factor_error"] == pytest.approx(expected)


def test_a_baseline_hypothesis_is_taken_under_each_rows_error_model(cli):
    table = rows(cli, "--baseline", "flat")
    for noise in NOISE:
        expected = exact_log_bayes_factor(noise)
        assert table["line", noise]["log_bayes_factor"] == pytest.approx(expected, abs=0.05)


def test_no_bayes_factor_is_given_against_a_baseline_that_does_not_compare(cli):
    table = rows(cli, "--baseline", "flat/loose")
    assert table["line", "tight"]["baseline"] == "flat/loose"
    assert table["line", "tempered"]["log_bayes_factor"] is None


def test_hypotheses_average_over_comparable_error_models(cli):
    table = rows(cli, "--average")
    for hypothesis in ("flat", "line"):
        expected = logsumexp([exact_log_z(hypothesis, noise) for noise in NOISE]) - math.log(2)
        assert table[hypothesis, "tight+loose"]["log_z"] == pytest.approx(expected, abs=0.05)


def test_an_average_that_lacks_an_error_model_is_untrusted(cli):
    cli("retract", rows(cli)["line", "tight"]["runs"][0])
    row = rows(cli, "--average")["line", "loose"]
    assert (row["trusted"], row["log_bayes_factor"], row["probability"]) == (False, None, None)


def test_criteria_and_published_values_stand_beside_ours(cli):
    table = rows(cli, "--criterion", "aic,bic", "--criterion", "laplace", "--published")
    row = table["line", "tight"]
    residuals = Y - np.polyval(np.polyfit(X, Y, 1), X)
    deviance = np.sum((residuals / 0.4) ** 2 + np.log(2 * np.pi * 0.4**2))
    assert row["aic"] == pytest.approx(deviance + 4, abs=1e-3)
    assert row["bic"] == pytest.approx(deviance + 2 * math.log(8), abs=1e-3)
    assert row["laplace"] == pytest.approx(exact_log_z("line", "tight"), abs=0.01)
    assert (row["published"], table["flat", "tight"]["published"]) == (-8.5, None)


@pytest.mark.parametrize(
    "options", [[], ["--probabilities"], ["--average"], ["--published"], ["--criterion", "laplace"]]
)
def test_text_fits_80_columns_and_names_the_power(cli, options, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("table", "lines", *options).out
    grid = [line for line in printed.splitlines() if "±" in line]
    assert 0 < max(map(len, grid)) <= 80
    assert "power 1/8" in printed


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (["line"], "Did you mean 'lines'"),
        (["quasar"], "tracker run quasar"),
        (["lines", "--baseline", "flt"], "Did you mean 'flat'"),
        (["lines", "--criterion", "bicc"], "Did you mean 'bic'"),
        (["lines", "--dataset", "point"], "Did you mean 'points'"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, mend):
    printed = cli("table", *arguments)
    assert (printed.code, printed.out, printed.err.count("\n")) == (1, "", 1)
    assert mend in printed.err
