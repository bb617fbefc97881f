"""Verdicts, fits and predictions from stored runs on the real series."""

import pytest

from tracker.analysis.posterior import load_posterior
from tracker.errors import TrackerError
from tracker.execution import run_study
from tracker.identity.opening import open_study
from tracker.papers.solar import PROBLEM
from tracker.studies import load_study
from tracker.style import to_bytes
from tracker.workspace import Workspace

STUDY = """
name = "mine"
problem = "solar"
hypotheses = ["F1", "F2", "R2"]
error_models = ["normalised", "scatter"]
[dataset]
name = "penticton"
"""


@pytest.fixture(scope="module")
def view(public_data, tmp_path_factory):
    public_data("penticton_radio_flux.csv"), public_data("monthssn.dat")
    study = tmp_path_factory.mktemp("solar") / "study.toml"
    study.write_text(STUDY)
    workspace = Workspace.at(study.parent / ".tracker")
    run_study(load_study(study), jobs=1, workspace=workspace, progress=False)
    return open_study(study, workspace)


@pytest.fixture
def verdict(view, cli, monkeypatch):
    monkeypatch.chdir(view.folder)
    return lambda *arguments: cli("verdict", "study.toml", *arguments)


def test_two_normalised_laws_compare(verdict):
    result = verdict("F2/normalised", "F1/normalised", "-f", "json").json
    assert result["log_bayes_factor"] == pytest.approx(-33.461 + 33.946, abs=0.05)


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [("F2/scatter", "R2/scatter", "sfu"), ("F2/scatter", "F1/normalised", "power")],
)
def test_a_verdict_across_a_divide_is_refused_but_a_ratio_of_fit_is_given(verdict, a, b, reason):
    refused, ratio = verdict(a, b), verdict(a, b, "--fit-ratio")
    assert (refused.code, ratio.code) == (1, 0)
    assert reason in refused.err.split("A Bayes factor needs")[0]
    assert "Ratio of fit" in ratio.out


def test_best_fits_give_the_papers_backgrounds(view):
    fits = PROBLEM.diagnostics["fits"](view, {"error_model": "normalised"})
    backgrounds = fits[fits["parameter"] == "B"]
    assert backgrounds["best_fit"].round().tolist() == [63, 65, 67]
    # "on the order of the variance between the models", as the paper finds under χ̃².
    assert backgrounds["error"].between(1, 4).all()


def test_predicted_intervals_hold_their_share_of_the_measured_fluxes(view):
    flux = PROBLEM.datasets["penticton"]({})["flux"]
    predicted = PROBLEM.diagnostics["history"](view, {"years": [1947, 2009]})
    assert "F2/scatter" in predicted.attrs["notes"][0]
    # Each range is about two binomial standard errors of 63 years.
    assert 0.56 <= flux.between(predicted["flux_q16"], predicted["flux_q84"]).mean() <= 0.80
    assert flux.between(predicted["flux_q025"], predicted["flux_q975"]).mean() >= 0.89


def test_a_users_series_is_predicted_and_extrapolation_marked(view, tmp_path):
    path = tmp_path / "past.csv"
    path.write_text("year,sunspots\n1700,0\n1701,100\n1702,400\n")
    predicted = PROBLEM.diagnostics["history"](view, {"path": path, "model": "F2/normalised"})
    assert predicted["extrapolated"].tolist() == [True, False, True]
    assert predicted["flux_median"][0] == pytest.approx(64.6, abs=1)  # With no spots, F is B.
    assert "law alone" in predicted.attrs["notes"][0]


def test_the_next_cycle_follows_the_data(view):
    posterior = load_posterior(view, view.cell("F2/scatter"))
    future = PROBLEM.designs["next-cycle"](posterior)
    assert future["time"].tolist() == [year + 0.5 for year in range(2010, 2021)]
    assert future["sunspots"].tolist() == posterior.data["sunspots"].tolist()[-11:]


def test_an_r_law_predicts_no_flux(view):
    with pytest.raises(TrackerError, match="Only an F law"):
        PROBLEM.figures["history"](view, {"model": "R2/scatter"})


@pytest.mark.parametrize(("kind", "panels"), [("fits", 6), ("history", 1)])
def test_figures_draw(view, kind, panels):
    figure = PROBLEM.figures[kind](view, {})
    assert len(figure.axes) == panels
    assert to_bytes(figure, dpi=40).startswith(b"\x89PNG")
