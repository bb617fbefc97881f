"""What makes a run a new run, and what does not."""

import ast
from dataclasses import dataclass, replace

import numpy as np
import pytest

from runners import ModelError, Settings
from runners.fingerprint import Observed
from tracker.errors import TrackerError
from tracker.studies import build_model
from tracker.studies.syntax import tree_hash


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("models.py", "def build", "# A comment.\n\n\ndef build"),
        ("models.py", "    x, y =", '    """A docstring."""\n    x, y ='),
        ("models.py", 'data["x"]', "( data[ 'x' ] )"),
        ("study.toml", '"mine"', '"renamed"'),
        ("study.toml", "[dataset]", "[priors.same]\nslope_scale = 1\n[dataset]"),
        ("study.toml", "[dataset]", "[sampler]\nprecision = 0.02\nmax_calls = 2e7\n[dataset]"),
        ("study.toml", "[dataset]", "[sampler]\nchain_megabytes = 1\n[dataset]"),
        ("data.csv", "x,y", "Title\n\nX,Y"),
        ("data.csv", "1.5", "1.50e0"),
    ],
)
def test_an_edit_that_means_nothing_keeps_the_runs(project, file, old, new):
    assert project.keys() == project.edit(file, old, new).keys()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("models.py", "norm(0, 2)", "norm(0, 2.001)"),
        ("data.csv", "1.5", "1.5000001"),
        ("study.toml", "[dataset]", "[dataset]\nsimulated = true"),
        ("study.toml", "[dataset]", "seeds = [2]\n[dataset]"),
        ("study.toml", "[dataset]", 'error_models = ["other"]\n[dataset]'),
        ("study.toml", "[dataset]", "[sampler]\nprecision = 0.01\n[dataset]"),
        ("study.toml", "[dataset]", "[sampler]\nparticles = 2000\n[dataset]"),
        ("study.toml", "[dataset]", "[sampler]\nmax_calls = 1e6\n[dataset]"),
        ("study.toml", "[dataset]", '[sampler]\npreset = "paper"\n[dataset]'),
    ],
)
def test_an_edit_that_matters_makes_new_runs(project, file, old, new):
    assert set(project.keys()).isdisjoint(project.edit(file, old, new).keys())


def test_a_new_setting_orphans_no_run(project, monkeypatch):
    @dataclass(frozen=True)
    class Later(Settings):
        added: int = 3

    specification = project.plan()[0]
    key = specification.key
    monkeypatch.setattr("runners.settings.Settings", Later)
    assert replace(specification, settings=Later()).key == key
    assert replace(specification, settings=Later(added=4)).key != key


def test_the_syntax_hash_is_the_same_under_every_python():
    code = 'class A:\n  def f(self, *a, b=u"é", **k) -> None:\n    return f"{b!r:>{a[0]}} {b=}"'
    assert tree_hash(ast.parse(code))[:16] == "288c01d71f0e01a8"


def test_a_hyperparameter_renews_only_the_models_that_read_it(project):
    flat, line = project.keys()
    planned = project.add("[priors.wide]\nslope_scale = 5").plan()
    assert [s.configuration.hyperparameters for s in planned] == [{}, {"slope_scale": 5}]
    assert planned[0].key == flat
    assert planned[1].key != line
    assert planned[1].build().priors["slope"].std() == 5


def test_a_hyperparameter_read_inside_the_likelihood_counts(project):
    project.edit("models.py", "logpdf(y, mean)", 'logpdf(y, mean, prior.get("noise", 1))')
    before = project.keys()
    planned = project.add("[priors.default]\nnoise = 3").plan()
    assert set(before).isdisjoint(s.key for s in planned)
    value = planned[0].build().log_likelihood({"offset": np.zeros(1)})
    squares = 0.25**2 + 1.5**2 + 2.25**2
    assert value == pytest.approx(-squares / 18 - 3 * np.log(3 * np.sqrt(2 * np.pi)))


def test_a_hyperparameter_read_only_far_out_is_never_ignored(project):
    late = 'if (p["offset"] > 50).any():\n            prior.get("slope_scale")\n        mean = '
    project.edit("models.py", "mean = ", late).add("[priors.default]\nslope_scale = 2")
    flat = project.plan()[0].build()
    with pytest.raises(ModelError, match="slope_scale is read only at some parameter values"):
        flat.log_likelihood({"offset": np.array([99.0])})


def test_a_default_that_is_computed_is_recorded_but_not_hashed(project, monkeypatch):
    project.edit("models.py", "1.0)", 'np.float64(os.environ["SCALE"]))')
    project.edit("models.py", "from scipy", "import os, numpy as np\nfrom scipy")
    lines = []
    for scale in ("0.3", "0.30000000000000004"):
        monkeypatch.setenv("SCALE", scale)
        lines.append(project.plan()[1])
    assert lines[0].configuration.hyperparameters == {"slope_scale": 0.3}
    assert lines[0].key == lines[1].key


@pytest.mark.parametrize("note", ["", "7", "some text"])
def test_spare_columns_and_their_order_do_not_count(project, note):
    plain = project.plan()[1]
    project.write("data.csv", f"Note,Y,x\n{note},0.25,-1\n1,1.5,0\n2,2.25,1\n")
    wider = project.plan()[1]
    assert wider.key == plain.key
    assert wider.configuration.observed == plain.configuration.observed
    assert list(wider.dataset.data.columns) == ["Note", "y", "x"]


def test_a_column_that_is_used_but_never_named_counts(project):
    project.edit("models.py", 'data["x"].to_numpy()', 'data.drop(columns="y").sum(axis=1).values')
    before = project.write("data.csv", "a,b,y\n1,2,3\n4,5,6\n").keys()
    assert set(before).isdisjoint(project.edit("data.csv", "5", "7").keys())
    with pytest.raises(TrackerError, match="row 3, column b: the value is missing"):
        project.edit("data.csv", "7", "").plan()


@pytest.mark.parametrize(
    ("cell", "message"),
    [("", "the value is missing"), ("n/a", "the value is missing"), ("1.5?", "is not a number")],
)
def test_a_bad_value_in_a_users_table_is_refused_with_its_place(project, cell, message):
    with pytest.raises(TrackerError, match=rf"data\.csv, row 3, column y: .*{message}"):
        project.edit("data.csv", "1.5", cell).plan()


def test_a_model_may_deal_with_gaps_itself(project):
    project.edit("data.csv", "1.5", "").edit(
        "models.py", "    x, y", "    data = data.dropna()\n    x, y"
    )
    planned = project.edit("study.toml", "path", "allow_missing = true\npath").plan()
    assert planned[0].dataset.data["y"].isna().tolist() == [False, True, False]


def test_the_whole_table_stands_for_the_observed_values_by_default(project):
    planned = project.plan()
    other = project.edit("data.csv", "-1", "-2").plan()[0]
    flat, line, other = (Observed.from_json(s.configuration.observed) for s in (*planned, other))
    assert flat.difference(line) == ""
    assert planned[0].build().observations == 3
    assert flat.difference(other)


def test_a_model_cannot_alter_the_table_of_another(project):
    project.edit("models.py", "    x, y", '    data["y"] *= 2\n    x, y')
    planned = project.plan()[0]
    table = planned.dataset.data
    build_model(planned.source.load(), table, "flat", "", {})
    assert table["y"].tolist() == [0.25, 1.5, 2.25]
