import shutil

import numpy as np
import pytest
from scipy import stats

import tracker
from runners import ModelError
from tests.lines import X, Y
from tracker.analysis.significance.assessment import share_interval
from tracker.errors import TrackerError
from tracker.figures.significance import draw
from tracker.store.analyses import list_analyses
from tracker.workspace import Workspace

NOISE = 1.2
STUDY = """\
name = "slope"
problem = "models.py:build"
hypotheses = ["flat", "line", "inverse", "silent", "array", "broken", "idle"]
[dataset]
path = "points.csv"
[sampler]
max_calls = 5000  # The runs are untrusted, and the test does not need their evidences.
"""
MODELS = f"""\
import numpy as np
from scipy import stats

from runners import Distribution, Model


def build(data, hypothesis, error_model, prior):
    print("building")
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    names = ["offset", "slope"] if hypothesis == "line" else ["offset"]

    def mean(p):
        return np.asarray(p["offset"])[..., None] + np.asarray(p.get("slope", 0))[..., None] * x

    def simulate(p, rng):
        return data.assign(y=rng.normal(mean(p), {NOISE}))

    simulators = dict(
        silent=None,
        array=lambda p, rng: rng.normal(mean(p)),
        broken=lambda p, rng: p["scatter"],
        idle=lambda p, rng: data,
    )
    return Model(
        dict.fromkeys(names, Distribution(stats.norm, 0, 5)),
        lambda p: -0.5 * (((y - mean(p)) / {NOISE}) ** 2).sum(axis=1),
        observed=x if hypothesis == "inverse" else y,
        simulate=simulators.get(hypothesis, simulate),
    )
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slope")
    (folder / "study.toml").write_text(STUDY)
    (folder / "models.py").write_text(MODELS)
    np.savetxt(folder / "points.csv", np.c_[X, Y], delimiter=",", header="x,y", comments="")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        tracker.run("study.toml", jobs=1)
    return folder


@pytest.fixture(autouse=True)
def study(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "slope"))


def test_a_slope_has_the_significance_of_chi_squared_and_is_stored(cli, tmp_path):
    options = ("-n", 600, "--at", 0.3, "--jobs", 1, "--figure", tmp_path / "h.svg", "-f", "json")
    observed, given = cli("significance", "study.toml", "line", "flat", *options).json
    assert observed["H_f"] == pytest.approx((X @ Y) ** 2 / (X @ X) / NOISE**2 / 2, abs=1e-5)
    assert (observed["source"], given["source"], given["H_f"]) == ("observed", "given", 0.3)
    for row in (observed, given):
        exact = stats.chi2(1).sf(2 * row["H_f"])
        assert abs(row["share"] - exact) < 3 * np.sqrt(exact * (1 - exact) / 600)
        assert row["low"] < row["share"] == row["exceeding"] / 600 < row["high"]
    assert "<svg" in (tmp_path / "h.svg").read_text()

    (record,) = list_analyses(Workspace.find().store, kind="significance")
    assert record.result["table"] == [observed, given]
    assert len(record.run_ids) == 2 and "significance.png" in record.artifacts
    (histogram,) = record.result["histograms"]
    assert sum(histogram["counts"]) == 600
    assert histogram["truth"] == pytest.approx({"offset": Y.mean()}, abs=1e-3)
    assert draw(record.result).axes[0].lines[0].get_xdata()[0] == observed["H_f"]


@pytest.mark.slow
def test_the_result_depends_on_the_seed_but_not_on_the_jobs():
    def histogram(**options):
        table = tracker.significance("study.toml", "line", "flat", simulations=70, **options)
        return table.attrs["histograms"]

    assert histogram(jobs=1) == histogram(jobs=2) != histogram(jobs=1, seed=2)


@pytest.mark.parametrize(
    ("b", "options", "message"),
    [
        ("line", {}, "the same model"),
        ("inverse", {}, "not comparable"),
        ("silent", {}, "silent cannot be simulated.*`simulate`"),
        ("array", {}, "Simulation 1 failed: simulate returned ndarray"),
        ("broken", {}, r"Simulation 1 failed: simulate raised KeyError.*models.py, line.*offset="),
        ("idle", {}, "do not reach the likelihood"),
        ("flat", {"simulations": 0}, "1 or more"),
        ("flat", {"simulations": 10**7}, "the limit is"),
        ("flat", {"seed": -1}, "0 or more"),
        ("flat", {"jobs": 0}, "jobs"),
        ("flat", {"at": [np.nan]}, "finite"),
    ],
)
def test_refusals_store_nothing(b, options, message):
    with pytest.raises((TrackerError, ModelError), match=message):
        tracker.significance("study.toml", "line", b, **{"simulations": 20, "jobs": 1} | options)
    assert not list_analyses(Workspace.find().store)


@pytest.mark.parametrize("count", [0, 1, 37, 200])
def test_the_interval_is_clopper_and_pearsons(count):
    assert share_interval(count, 200) == pytest.approx(stats.binomtest(count, 200).proportion_ci())


@pytest.mark.slow
def test_the_quasars_dipole_follows_wilks_theorem(tmp_path):
    (tmp_path / "quasars.toml").write_text(
        'name = "quasars"\nproblem = "quasar"\nhypotheses = ["null", "dipole"]\n'
        'error_models = ["A0A0A0"]\n[dataset]\nname = "simulated"\n'
    )
    tracker.run(tmp_path / "quasars.toml", jobs=1)
    table = tracker.significance("quasars", "dipole", "null", simulations=300, at=[1, 2, 4])
    assert "simulated data" in table.attrs["title"]
    exact = stats.chi2(4).sf(2 * table["H_f"][1:])  # m, B and two angles
    assert (abs(table["share"][1:] - exact) < 3 * np.sqrt(exact * (1 - exact) / 300)).all()
