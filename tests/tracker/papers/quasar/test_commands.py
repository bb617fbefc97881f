"""The diagnostics, designs and figures, from stored runs of the real and a simulated catalogue."""

import numpy as np
import pytest
from scipy import stats

from runners.priors.angles import unit_vectors
from tracker.analysis.posterior import load_posterior
from tracker.errors import TrackerError
from tracker.execution import run_study
from tracker.identity.opening import open_study
from tracker.papers.quasar import PROBLEM
from tracker.studies import load_study
from tracker.style import to_bytes
from tracker.workspace import Workspace

PAPERS_SIGMA = "sigma_sys=[0, 1.630, 0.858]"


def finished(folder, error_model, dataset):
    study = folder / "study.toml"
    study.write_text(
        f'name = "mine"\nproblem = "quasar"\nhypotheses = ["null", "dipole"]\n'
        f'error_models = ["{error_model}"]\n[dataset]\n{dataset}\n'
    )
    workspace = Workspace.at(folder / ".tracker")
    run_study(load_study(study), jobs=1, workspace=workspace, progress=False)
    return open_study(study, workspace)


@pytest.fixture(scope="module")
def real(public_data, tmp_path_factory):
    public_data("full-parse.tsv")
    return finished(tmp_path_factory.mktemp("real"), "A0A0A0", 'name = "king2012"')


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return finished(tmp_path_factory.mktemp("simulated"), "CB0D", 'name = "simulated"\nsize = 90')


@pytest.fixture
def diagnose(real, cli, monkeypatch):
    monkeypatch.chdir(real.folder)
    return lambda name, *more: cli("diagnose", "study.toml", "--only", name, "-f", "json", *more)


def test_the_least_squares_dipole_is_the_papers(diagnose):
    rows = diagnose("dipole", "--set", PAPERS_SIGMA).json["dipole"]
    m, strength, ra, dec = (row["value"] for row in rows)
    assert (round(m, 3), round(strength, 3)) == (-0.189, 0.108)
    assert (round(ra / 15, 1), round(dec, 1)) == (17.5, -62.2)


def test_the_twice_observed_absorbers_are_the_papers(diagnose):
    published = [-1.64, -1.40, -0.97, -0.75, -0.56, -0.52, -0.34, -0.09, 0.17, 0.27, 0.30]
    rows = diagnose("twice-observed", "--set", PAPERS_SIGMA).json["twice-observed"]
    assert [round(row["scaled_difference"], 2) for row in rows] == published
    (test,) = diagnose("wilcoxon", "--set", PAPERS_SIGMA).json["wilcoxon"]
    assert (round(test["p_keck_lower"], 3), round(test["p_two_sided"], 3)) == (0.016, 0.032)


def test_sigma_sys_comes_from_the_named_posterior(real):
    note = PROBLEM.diagnostics["dipole"](real, {"model": "null"}).attrs["notes"][1]
    keck_lc = float(note.split("Keck LC ")[1].split(",")[0])
    assert "null/A0A0A0" in note
    rows = PROBLEM.datasets["king2012"]({}).query("group == 'keck_lc'")
    grid = np.arange(0.0025, 3, 0.005)
    total = np.hypot(rows["sigma"].to_numpy(), grid[:, None])
    posterior = stats.norm.pdf(rows["da"], 0, total).prod(axis=1) * stats.halfnorm.pdf(grid, 0, 2)
    assert keck_lc == pytest.approx(np.average(grid, weights=posterior), abs=0.02)


def test_sigma_sys_narrows_only_its_own_groups_residuals(real):
    table = PROBLEM.diagnostics["residuals"](real, {"sigma_sys": [0, 1.63, 0.858]})
    sd = table.pivot(index=["group", "redshift"], columns="scaled_by", values="sd")
    ratio = sd["σ_tot"] / sd["σ_obs"]
    assert (ratio["Keck LC"] == 1).all()
    assert (ratio.drop("Keck LC") < 0.9).all()


@pytest.mark.parametrize("value", ["1", "[1, 2]", "[1, -1, 1]", "[1, nan, 1]", "wide"])
def test_a_bad_sigma_sys_is_refused(diagnose, value):
    printed = diagnose("dipole", "--set", f"sigma_sys={value}")
    assert printed.code == 1
    assert "three numbers" in printed.err


@pytest.mark.parametrize(("design", "on_equator"), [("pole", 0), ("mixed", 10), ("equator", 25)])
def test_designs_put_their_targets_on_the_dipoles_axis_or_equator(real, design, on_equator):
    posterior = load_posterior(real, real.cell("dipole"))
    targets = PROBLEM.designs[design](posterior)
    cosine = unit_vectors(targets["ra"], targets["dec"]) @ unit_vectors(262.5, -62.2)
    for at_vlt, sign in ((True, 1), (False, -1)):
        rows = (targets["group"] == "vlt") == at_vlt
        assert (np.abs(cosine[rows]) < 0.1).sum() == on_equator
        assert (sign * cosine[rows] > 0.99).sum() == 25 - on_equator
        present = posterior.data[(posterior.data["group"] == "vlt") == at_vlt]
        assert targets["sigma"][rows].median() == pytest.approx(present["sigma"].median(), rel=0.1)
    assert (targets["group"] == "keck_hc").sum() == round(25 * 27 / 140)
    assert posterior.rebuild(targets).observations == 50


def test_a_design_needs_no_dipole_in_the_truth(real):
    targets = PROBLEM.designs["pole"](load_posterior(real, real.cell("null")))
    assert "least-squares" in targets.attrs["assumptions"]
    assert (targets["dec"][targets["group"] == "vlt"] < -30).all()


@pytest.mark.parametrize("kind", PROBLEM.figures)
def test_every_figure_draws_and_says_that_its_data_are_simulated(simulated, kind):
    figure = PROBLEM.figures[kind](simulated, {})
    assert to_bytes(figure, dpi=40).startswith(b"\x89PNG")
    assert ("simulated" in figure.get_suptitle().lower()) == (kind != "densities")


def test_what_does_not_apply_is_refused(real, simulated):
    with pytest.raises(TrackerError, match="both telescopes"):
        PROBLEM.diagnostics["wilcoxon"](simulated, {})
    with pytest.raises(TrackerError, match="biased error model"):
        PROBLEM.figures["biases"](real, {})
    with pytest.raises(TrackerError, match="dipole hypothesis"):
        PROBLEM.figures["dipole"](real, {"model": "null"})
