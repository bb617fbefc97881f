import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

from tests.slopes import MODELS, STUDY, exact_log_bayes_factor
from tracker import sweep
from tracker.artifacts import files
from tracker.errors import TrackerError
from tracker.figures.sweep import draw
from tracker.identity.opening import open_study
from tracker.mirror import copies
from tracker.mirror.connection import connect
from tracker.queries import log_bayes_factor
from tracker.store.analyses import list_analyses
from tracker.store.details import run_details
from tracker.store.runs import list_runs

COMMAND = ("sweep", "study.toml", "line", "flat")


def swept(view, max_runs=0, fixed=None, **vary):
    return sweep(view, "line", "flat", vary, fixed=fixed, max_runs=max_runs, jobs=1, progress=False)


def assert_right(table, *names, **fixed):
    assert table["reliable"].any()
    for row in table[table["reliable"]].to_dict("records"):
        exact = exact_log_bayes_factor(**{name: row[name] for name in names}, **fixed)
        assert abs(row["log_bayes_factor"] - exact) < min(4 * row["error"], 0.1)


def extra_runs(view):
    return [run for run in list_runs(view.workspace.store) if run.role == "extra"]


def test_a_curve_is_right_and_says_where_the_verdict_changes(slopes):
    table = swept(slopes, max_runs=10, slope_scale="0.1:100:13:log")
    assert table["reliable"].all()
    assert not extra_runs(slopes)
    assert_right(table, "slope_scale")
    (flip,) = (change for change in table.attrs["changes"] if change["flips"])
    root = brentq(lambda scale: exact_log_bayes_factor(slope_scale=scale), 1, 100)
    assert flip["between"][0] < root < flip["between"][1]
    assert flip["near"] == pytest.approx(root, rel=0.05)
    assert table.attrs["notes"][0].startswith("The favoured model changes between slope_scale")


def test_the_stored_prior_gives_the_tables_pooled_value(variant):
    view = variant(study="seeds = [1, 2]\n" + STUDY)
    (row,) = swept(view, slope_scale=[1]).itertuples()
    assert (row.log_bayes_factor, row.error) == pytest.approx(
        log_bayes_factor(*view.pair("line", "flat")), abs=1e-12
    )
    assert row.method == "stored run"


def test_a_grid_is_right_and_stored_with_its_figure(slopes):
    table = swept(slopes, fixed={"slope_mean": 0.3}, slope_scale="0.2,1,3", offset_scale="0.3,2")
    assert table["reliable"].tolist() == [True] * 6
    assert_right(table, "slope_scale", "offset_scale", slope_mean=0.3)
    (record,) = list_analyses(slopes.workspace.store, kind="sweep")
    assert [row["error"] for row in record.result["table"]] == table["error"].tolist()
    assert sorted(record.run_ids) == sorted(cell.runs[0].id for cell in slopes.cells)
    assert draw(record.result).axes[0].get_ylabel() == "offset_scale"
    with connect(slopes.workspace) as client:
        logged = copies.download(client, copies.find(client, record), record.artifacts["sweep.png"])
    assert logged.startswith(b"\x89PNG")


def test_with_no_run_an_unsupported_point_has_no_number(cli, slopes):
    arguments = ("--vary", "slope_mean=0.5,9", "--set", "slope_scale=0.1", "--no-run")
    near, far = cli(*COMMAND, *arguments, "--format", "json").json
    assert near["reliable"] and near["ess"] > 500
    assert (far["reliable"], far["log_bayes_factor"], far["error"]) == (False, None, None)
    assert far["reason"].startswith("line: ")
    assert not extra_runs(slopes)


@pytest.mark.slow
def test_one_fresh_run_serves_many_points_and_is_found_again(slopes):
    vary = {"fixed": {"slope_mean": 9}, "slope_scale": "0.1:0.12:6"}
    table = swept(slopes, max_runs=10, **vary)
    assert table["reliable"].all()
    assert_right(table, "slope_scale", slope_mean=9)
    assert 1 <= len(made := extra_runs(slopes)) < 4
    assert {run.hypothesis for run in made} == {"line"}
    assert set(table["method"]) == {"fresh run", "reweighted from a fresh run"}
    assert len(open_study("study.toml").cells) == 2

    again = swept(slopes, **vary)
    assert_right(again, "slope_scale", slope_mean=9)
    assert again["reliable"].all()
    assert set(again["method"]) == {"stored run", "reweighted"}


def test_wider_support_gets_one_run_at_the_widest_prior(variant):
    bounded = "Distribution(stats.uniform, -scale, 2 * scale)"
    view = variant(models=MODELS.replace("Distribution(stats.norm, mean, scale)", bounded))
    assert "support" in swept(view, slope_scale=[1.5])["reason"][0]
    table = swept(view, max_runs=10, slope_scale=[4, 8, 3, 5])
    assert [run.hyperparameters["slope_scale"] for run in extra_runs(view)] == [8]
    # Once the likelihood is well inside the prior, Z falls as one over its width.
    level = table["log_bayes_factor"] + np.log(table["slope_scale"])
    assert (abs(level - level[1]) < 4 * table["error"]).all()


@pytest.mark.slow
def test_a_hyperparameter_of_the_likelihood_gets_runs_in_pairs_spread_out(slopes):
    table = swept(slopes, max_runs=5, noise="0.3:0.9:7")
    assert len(extra_runs(slopes)) == 4
    served = table["noise"][table["reliable"]]
    assert len(served) == 3 and served.diff().min() > 0.15
    assert_right(table, "noise")
    assert table["reason"][~table["reliable"]].str.contains("enters the likelihood").all()
    assert "--max-runs" in table.attrs["notes"][-1]


@pytest.mark.slow
def test_an_untrusted_fresh_run_gives_no_number(variant):
    ragged = "pointwise(p).sum(axis=1) + (noise > 1) * 300 * np.sin(1e9 * p['offset']) ** 1001"
    view = variant(
        models=MODELS.replace("pointwise(p).sum(axis=1)", ragged),
        study=STUDY + "[sampler]\nmax_calls = 400000\n",
    )
    (row,) = swept(view, max_runs=2, noise=[2]).itertuples()
    assert not row.reliable
    assert "is untrusted" in row.reason


def test_points_whose_models_explain_different_data_are_never_run(slopes):
    table = swept(slopes, max_runs=10, first=[0, 1])
    assert table["reliable"].tolist() == [True, False]
    assert "not comparable" in table["reason"][1]
    assert not extra_runs(slopes)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--vary", "slope_scal=1,2"], 1, "Did you mean 'slope_scale'"),
        (["--vary", "noise=1,2", "--set", "nose=1"], 1, "Unknown hyperparameter 'nose'"),
        (["--vary", "idle=1,2"], 1, "change neither"),
        (["--vary", "slope_scale=1,-1"], 1, "slope_scale=-1"),
        (["--vary", "slope_scale=1,wide"], 1, "slope_scale=wide"),
        (["--vary", "noise=1", "--set", "noise=2"], 1, "both varied and set"),
        (["--vary", "slope_scale"], 2, "NAME=VALUES"),
        (["--vary", "noise=1", "--vary", "noise=2"], 2, "twice"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(cli, slopes, arguments, code, message):
    printed = cli(*COMMAND, *arguments)
    assert (printed.code, printed.out) == (code, "")
    assert message in " ".join(printed.err.split())
    assert not extra_runs(slopes)
    assert not list_analyses(slopes.workspace.store)


def test_a_damaged_chain_is_refused(slopes):
    details = run_details(slopes.workspace.store, slopes.cell("line").runs[0].id)
    path = files.path_of(slopes.workspace, details.artifacts[files.CHAIN])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(TrackerError, match="damaged"):
        swept(slopes, slope_scale=[2])


def test_a_model_that_changed_outside_its_source_is_refused(slopes):
    Path("doubled").touch()
    with pytest.raises(TrackerError, match="has changed since run"):
        swept(slopes, slope_scale=[2])


def test_a_teammate_names_their_own_copy_of_the_model(cli, slopes):
    shutil.move("models.py", "mine.py")
    for name in ("study.toml", "points.csv", ".tracker/identity"):
        Path(name).unlink()
    command = ("sweep", "slopes", "line", "flat", "--vary", "noise=0.5,1", "--jobs", 1)
    assert "--model-file" in cli(*command).err
    stored, fresh = cli(*command, "--model-file", "mine.py", "--format", "json").json
    assert (stored["method"], fresh["method"]) == ("stored run", "fresh run")
    assert abs(fresh["log_bayes_factor"] - exact_log_bayes_factor(noise=1)) < 4 * fresh["error"]
    Path("mine.py").write_text(MODELS.replace("0.5)", "0.6)"))
    assert "is not the model" in " ".join(cli(*command, "--model-file", "mine.py").err.split())
