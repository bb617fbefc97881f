import math

import numpy as np
import pytest

from tests.lines import STUDY, X, Y, edit, exact_log_bayes_factor, exact_log_z
from tracker.queries.bayes_factors import verdict_on
from tracker.queries.scales import Scale
from tracker.sheets.verdicts import sentences

pytestmark = pytest.mark.usefixtures("lines")


def verdict(cli, *arguments):
    return cli("verdict", "lines", *arguments, "--format", "json").json


def test_the_verdict_is_the_exact_bayes_factor_either_way_round(cli):
    found = verdict(cli, "line/tight", "flat/tight")
    assert abs(found["log_bayes_factor"] - exact_log_bayes_factor("tight")) < 4 * found["error"]
    assert (found["favours"], found["label"]) == ("line/tight", "decisive")
    reverse = verdict(cli, "flat", "line/tight", "--scale", "kass-raftery")
    assert reverse["log_bayes_factor"] == -found["log_bayes_factor"]
    assert (reverse["favours"], reverse["label"]) == ("line/tight", "very strong")


def test_a_model_against_itself_is_exactly_even(cli):
    found = verdict(cli, "line/tight", "line/tight/default@points")
    assert (found["log_bayes_factor"], found["error"], found["favours"]) == (0, 0, "neither")


@pytest.mark.parametrize(
    "option", [("--prior-odds", "1:100"), ("--log-prior-odds", -math.log(100))]
)
def test_prior_odds_give_posterior_odds(cli, option):
    found = verdict(cli, "line/tight", "flat/tight", *option)
    expected = math.exp(exact_log_bayes_factor("tight")) / 100
    assert found["posterior_odds"] == pytest.approx(expected, rel=0.05)
    assert found["posterior_probability"] == pytest.approx(expected / (1 + expected), rel=0.05)


@pytest.mark.parametrize("odds", ["0", "-1:-2", "1:0", "many", "inf"])
def test_odds_that_are_not_positive_numbers_are_bad_usage(cli, odds):
    assert cli("verdict", "lines", "line", "flat", f"--prior-odds={odds}").code == 2


def test_a_boundary_within_two_errors_is_said():
    from tracker.identity.opening import open_study

    a, b = open_study("lines").pair("line/loose", "flat/loose")
    edge = b.log_z - a.log_z + (a.evidence - b.evidence).error
    row = verdict_on(a, b, Scale("jeffreys", "", (edge,), ("weak", "strong")))
    assert row.boundaries == [-edge]
    assert "crosses a boundary" in " ".join(sentences(row))


def test_a_verdict_across_error_models_shows_where_it_flips(cli):
    found = verdict(cli, "line", "flat")
    assert [row["favours"] for row in found[:2]] == ["line/tight", "flat/loose"]
    assert (
        "flips: line under tight; flat under loose" in cli("verdict", "lines", "line", "flat").out
    )


def test_averages_leave_out_a_tempered_likelihood(cli):
    line, flat = (
        sum(math.exp(exact_log_z(h, e)) for e in ("tight", "loose")) for h in ("line", "flat")
    )
    found = verdict(cli, "line", "flat", "--average")
    assert found["log_bayes_factor"] == pytest.approx(math.log(line / flat), abs=0.05)


def test_the_same_power_is_labelled_and_another_refused(cli):
    assert "raised to the power 1/8" in cli("verdict", "lines", "line/tempered", "flat").out
    refused = cli("verdict", "lines", "line/tempered", "flat/tight")
    assert (refused.code, refused.out) == (1, "")
    assert "different powers" in refused.err


def test_a_ratio_of_fit_has_no_verdict(cli):
    found = verdict(cli, "line/tempered", "flat/tight", "--fit-ratio")
    assert "not a Bayes factor" in found["label"]
    assert not {"log_bayes_factor", "favours"} & set(found)
    line, flat = (np.sum((Y - np.polyval(np.polyfit(X, Y, n), X)) ** 2) / 0.4**2 for n in (1, 0))
    constant = len(Y) * math.log(2 * math.pi * 0.4**2)
    expected = (flat + constant) / 2 - (line + constant) / 2 / len(Y)
    assert found["log_likelihood_ratio"] == pytest.approx(expected, abs=0.01)


def test_a_missing_row_is_refused_and_the_others_stand(cli):
    cli("retract", cli("runs", "--model", "flat/loose", "-f", "json").json[0]["id"])
    found = verdict(cli, "line", "flat")
    assert [row["log_bayes_factor"] is None for row in found] == [False, True, False]
    assert "retracted" in found[1]["refusal"]
    assert "refused" in cli("verdict", "lines", "line", "flat").out


def test_an_untrusted_run_gives_no_verdict_and_is_explained(cli, lines):
    starved = STUDY.replace("lines", "starved").replace(', "loose", "tempered"', "")
    (lines / "starved.toml").write_text(f"{starved}max_calls = 5000\n")
    cli("run", "starved.toml", "--jobs", 1)
    refused = cli("verdict", "starved", "line", "flat")
    assert (refused.code, refused.out) == (1, "")
    assert "untrusted" in refused.err
    for row in cli("table", "starved", "-f", "json").json:
        assert (row["trusted"], row["log_bayes_factor"], row["probability"]) == (False, None, None)
    run = cli("runs", "--status", "untrusted", "-f", "json").json[0]["id"]
    explanations = cli("show", run, "-f", "json").json["explanations"]
    assert "max_calls" in " ".join(explanations)
    assert explanations[0] in cli("show", run).out


@pytest.mark.slow
def test_datasets_variables_and_priors(cli, lines):
    (lines / "half.csv").write_text("x,y\n-1,-0.9\n0,0.2\n1,1.5\n")
    study = lines / "study.toml"
    edit(study, '"line"]', '"line", "inverse"]')
    edit(study, ', "loose", "tempered"', "")
    edit(study, "[dataset]", '[[dataset]]\npath = "half.csv"\n[[dataset]]')
    edit(study, "[sampler]", "[priors.usual]\n[priors.narrow]\nslope_scale = 0.2\n[sampler]")
    assert cli("run", study, "--jobs", 1).code == 0
    assert [row["dataset"] for row in verdict(cli, "line", "flat")] == ["half", "points"]
    found = verdict(cli, "line//narrow", "line", "--dataset", "points")
    expected = exact_log_z("line", "tight", 0.2) - exact_log_z("line", "tight")
    assert abs(found["log_bayes_factor"] - expected) < 4 * found["error"]
    # The flat model reads no slope_scale, so both of its cells are one run.
    assert verdict(cli, "flat//narrow@half", "flat")["error"] == 0
    assert "3 and 8 observed" in cli("verdict", "lines", "line@half", "line@points").err
    assert "different observed values" in cli("verdict", "lines", "line", "inverse").err
