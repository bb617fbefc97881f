import numpy as np
import pandas as pd
import pytest

import tracker
from benchmarks.significance import PUBLISHED
from runners import estimate_evidence
from runners.problems.cmb import build
from tests.cmb import ORDERS, REFERENCE, log_bayes_factors, order_powers, rotated, simulated_sky
from tracker.errors import TrackerError
from tracker.identity.opening import open_study
from tracker.papers.cmb import PROBLEM
from tracker.studies.builtin import builtin_study

QUADRATURE_ERROR = 0.005
SKY = simulated_sky(7)
STUDY = """\
name = "sky"
problem = "cmb"
hypotheses = ["isotropic", "planarity"]
[[dataset]]
path = "first.csv"
[[dataset]]
path = "turned.csv"
[priors.joint]
[priors.conditional]
measure = "conditional"
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sky")
    (folder / "study.toml").write_text(STUDY)
    SKY.to_csv(folder / "first.csv", index=False)
    rotated(SKY, 123, -17).to_csv(folder / "turned.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        tracker.run("study.toml", jobs=1)
    return folder


@pytest.fixture
def view(finished, monkeypatch):
    monkeypatch.chdir(finished)
    return open_study("study.toml")


def share_at(row, prefix=""):
    axis = [row[f"{prefix}l"]], [row[f"{prefix}b"]]
    powers = order_powers(SKY, row["multipole"], *axis)[0]
    return powers[row[f"{prefix}m"]] / powers.sum()


def test_bayes_factors_match_quadrature_however_the_sky_is_turned(view, cli):
    printed = cli("diagnose", "study.toml", "--only", "model-comparison", "--format", "json")
    table = pd.DataFrame(printed.json["model-comparison"])
    assert len(table) == 4
    exact = table["prior"].map(log_bayes_factors(SKY, ORDERS["planarity"]))
    assert (abs(table["log_bayes_factor"] - exact) < 4 * table["error"]).all()
    assert np.ptp(table["H_f"]) < 1e-4
    assert (table["H_f"] - table["H_AIC"]).tolist() == pytest.approx([4.5] * 4)
    assert (table["H_f"] - table["H_BIC"]).tolist() == pytest.approx([3.73] * 4, abs=0.005)


def test_the_bound_is_swept_by_reweighting(view, cli):
    vary = ("--vary", "power_bound=1500,2200", "--no-run", "--dataset", "first", "-f", "json")
    rows = cli("sweep", "study.toml", "planarity", "isotropic", *vary).json
    assert [row["reliable"] for row in rows] == [True, True]
    for row in rows:
        exact = log_bayes_factors(SKY, ORDERS["planarity"], row["power_bound"])["joint"]
        assert abs(row["log_bayes_factor"] - exact) < 4 * row["error"]


def test_axis_statistics_hold_at_their_axes(view):
    table = PROBLEM.diagnostics["axis-statistics"](view, {})
    first, turned = (rows for _, rows in table.groupby("dataset"))
    for row in first.to_dict("records"):
        assert row["r"] == pytest.approx(share_at(row))
        assert row["r"] > row["runner_up_r"] == pytest.approx(share_at(row, "runner_up_"))
    assert first["r"].tolist() == pytest.approx(turned["r"].tolist())
    assert np.ptp(table["mean_inter_angle"]) < 0.01
    assert (table["b"] >= 0).all() and (table["l"].abs() <= 180).all()


def test_planarity_statistics_hold_at_their_axes(view):
    table = PROBLEM.diagnostics["planarity-statistics"](view, {"dataset": "first", "multipoles": 3})
    (row,) = table.to_dict("records")
    powers = order_powers(SKY, 3, [row["l"]], [row["b"]])[0]
    assert row["q"] == pytest.approx(powers @ [0, 1, 4, 9])
    assert row["share"] == pytest.approx(row["q"] / 9 / powers.sum())


@pytest.mark.parametrize(("name", "rows"), [("multipole-fits", 8), ("common-axis", 4)])
def test_fits_have_the_closed_form_of_two_variances(view, name, rows):
    table = PROBLEM.diagnostics[name](view, {"dataset": "first"})
    assert len(table) == rows
    for row in table.to_dict("records"):
        size, modes, share = 2 * row["multipole"] + 1, 2 if row["m"] else 1, share_at(row)
        high, low = size * share / modes, size * (1 - share) / (size - modes)
        assert row["epsilon"] == pytest.approx(low / high, rel=1e-4)
        assert row["H_f"] == pytest.approx(
            -(modes * np.log(high) + (size - modes) * np.log(low)) / 2
        )


def test_the_power_ratio_peaks_at_the_star(view):
    figure = PROBLEM.figures["power-ratio"](view, {"multipoles": [3]})
    mesh, star = figure.axes[0].collections[:2]
    row = PROBLEM.diagnostics["axis-statistics"](view, {"multipoles": [3]}).iloc[0]
    x, y = np.degrees(star.get_offsets()[0])
    assert (-x, y) == pytest.approx((row["l"], row["b"]))
    distance = np.linalg.norm(mesh.get_coordinates()[:-1, :-1] - np.radians([x, y]), axis=2)
    assert mesh.get_array().flat[distance.argmin()] == pytest.approx(row["r"], abs=1e-3)
    with pytest.raises(TrackerError, match="l = 2 to 5"):
        PROBLEM.figures["power-ratio"](view, {"multipoles": [6]})


@pytest.mark.slow
def test_the_papers_eight_percentages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SKY.to_csv("sky.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'name = "sky"\nproblem = "cmb"\nhypotheses = ["isotropic", "planarity", "m-preference"]\n'
        '[dataset]\npath = "sky.csv"\n[sampler]\nmax_calls = 5000\n'
    )
    tracker.run("study.toml", jobs=1)
    # Exact maxima make m-preference's shares a fifth higher than the paper's (docs/cmb.md), so
    # another random stream may well put two of them past this limit.
    for hypothesis, percentages in PUBLISHED.items():
        at = list(percentages)
        table = tracker.significance("sky", hypothesis, "isotropic", simulations=10_000, at=at)
        ours, theirs = table["share"][1:], np.array(list(percentages.values())) / 100
        error = np.sqrt((ours * (1 - ours) + theirs * (1 - theirs)) / 10_000)
        assert (abs(ours - theirs) < 3 * error).all()


@pytest.mark.slow
@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_the_built_in_study_matches_the_reference(whole, public_data, tmp_path, monkeypatch):
    public_data("map_smica_nside_128.fits")
    monkeypatch.chdir(tmp_path)
    text = builtin_study("cmb").read_text(encoding="utf-8")
    if not whole:  # Its first map, under its first prior
        text = "[[dataset]]".join(text.split("[[dataset]]")[:2]) + '[priors.joint]\nmeasure="joint"'
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    assert tracker.run("study.toml")["trusted"].all()
    rows = PROBLEM.diagnostics["model-comparison"](open_study("cmb"), {}).to_dict("records")
    assert len(rows) == (32 if whole else 4)
    for row in rows:
        if row["hypothesis"] == "mirror-parity":
            table = PROBLEM.datasets[row["dataset"]]({})
            exact = log_bayes_factors(table, ORDERS["mirror-parity"])[row["prior"]]
        else:
            *fit, _, conditional, joint = REFERENCE[row["dataset"], row["hypothesis"]]
            assert [row["b"], row["l"], row["H_f"]] == pytest.approx(fit, abs=0.1)
            assert row["H_f"] == pytest.approx(fit[2], abs=0.05)
            exact = joint if row["prior"] == "joint" else conditional
        assert row["log_bayes_factor"] == pytest.approx(
            exact, abs=4 * np.hypot(row["error"], QUADRATURE_ERROR)
        ), row


@pytest.mark.slow
@pytest.mark.parametrize("hypothesis", ["planarity", "m-preference-l23"])
def test_a_turned_wmap_sky_matches_the_reference(public_data, hypothesis):
    table = rotated(PROBLEM.load(public_data("alm_wmap9_ilc_rebuilt.csv"), {}), 20, 35)
    isotropic = estimate_evidence(build(table, "isotropic", "", {}))
    *_, conditional, joint = REFERENCE["wmap9_ilc_rebuilt", hypothesis]
    for measure, exact in (("conditional", conditional), ("joint", joint)):
        result = estimate_evidence(build(table, hypothesis, "", {"measure": measure}))
        error = np.linalg.norm([result.log_z_error, isotropic.log_z_error, QUADRATURE_ERROR])
        assert result.log_z - isotropic.log_z == pytest.approx(exact, abs=4 * error)
