"""Loading a user's own problem."""

import multiprocessing
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from runners import ModelError
from runners.fingerprint import Probe
from tests.servers import dask_cluster
from tracker.errors import TrackerError
from tracker.studies import find_source


def width_of(source):
    return source.load().build(None, "", "", {})


@pytest.mark.parametrize(
    ("statement", "files"),
    [
        ("from helpers import WIDTH", ["helpers.py"]),
        ("import helpers; WIDTH = helpers.WIDTH", ["helpers.py"]),
        ("from .helpers import WIDTH", ["helpers.py"]),
        ("from lib import WIDTH", ["lib/__init__.py"]),
        ("from lib.deep.values import WIDTH", ["lib/deep/values.py"]),
        ("import lib.values; WIDTH = lib.values.WIDTH", ["lib/values.py", "lib/__init__.py"]),
        ("import lib.values as v; WIDTH = v.WIDTH", ["lib/values.py"]),
        ("from lib import values; WIDTH = values.WIDTH", ["lib/values.py"]),
        ("from statistics import WIDTH", ["statistics.py"]),
    ],
)
def test_a_local_import_is_carried_and_hashed(project, statement, files):
    project.write("models.py", f"def build(*_):\n    {statement}\n    return WIDTH")
    for name in files:
        project.write(name, "WIDTH = 2")
    first = find_source("models.py:build", project.folder)
    project.write(files[0], "WIDTH = 2  # a comment").write("unrelated.py", "1 +")
    assert find_source("models.py:build", project.folder).model_hash == first.model_hash
    project.write(files[0], "WIDTH = 3")
    second = find_source("models.py:build", project.folder)
    assert second.model_hash != first.model_hash

    shutil.rmtree(project.folder)
    path = list(sys.path)
    assert (width_of(first), width_of(second), width_of(first)) == (2, 3, 2)
    assert sys.path == path
    assert not {"helpers", "lib", "models"} & set(sys.modules)


def test_imports_are_followed_through_packages_and_cycles(project):
    project.write("pkg/__init__.py", "").write("pkg/inner/__init__.py", "")
    project.write("pkg/inner/models.py", "from pkg import a\nbuild = lambda *_: a.width()")
    project.write("pkg/a.py", "from .inner import b\nwidth = lambda: b.WIDTH")
    project.write("pkg/inner/b.py", "from .. import a\nfrom c import WIDTH")
    sources = []
    for width in (2, 3):
        project.write("pkg/inner/c.py", f"WIDTH = {width}")
        sources.append(find_source("pkg/inner/models.py:build", project.folder))
    assert [width_of(source) for source in sources] == [2, 3]
    assert sources[0].model_hash != sources[1].model_hash


def test_a_plain_folder_hides_no_installed_package(project):
    before = project.keys()
    assert project.write("scipy/notes.txt", "").write("runners.py", "1 +").keys() == before


def test_the_hash_ignores_the_files_name_and_place_and_runs_nothing(project, other_project):
    for each, name in ((project, "models.py"), (other_project, "my copy.v2.py")):
        each.write(name, "import helpers\nraise SystemExit").write("helpers.py", "")
    ours = find_source("models.py:build", project.folder)
    assert find_source("my copy.v2.py:build", other_project.folder).model_hash == ours.model_hash
    assert find_source("models.py:other", project.folder).model_hash != ours.model_hash


def test_a_model_file_is_an_ordinary_module(project):
    project.write("width.txt", "4").write(
        "models.py",
        """
        from __future__ import annotations
        import dataclasses, inspect, pathlib

        @dataclasses.dataclass
        class Shape:
            width: int

        def build(*_):
            assert "def build" in inspect.getsource(build)
            return Shape(int((pathlib.Path(__file__).parent / "width.txt").read_text())).width

        if __name__ == "__main__":
            raise SystemExit
        """,
    )
    assert width_of(find_source("models.py:build", project.folder)) == 4


def test_what_a_model_prints_stays_out_of_the_results(project, capsys):
    project.edit("models.py", "    x, y", "    print('building', hypothesis)\n    x, y").plan()
    assert capsys.readouterr() == ("", "building flat\nbuilding line\n")


@pytest.mark.slow
def test_a_cached_numba_function_works_in_one_process_after_another(project):
    project.write("fast.py", "import numba\n@numba.njit(cache=True)\ndef twice(x): return 2 * x")
    project.edit("models.py", "logpdf(y,", "logpdf(twice(y.copy()),")
    project.edit("models.py", "def build", "from fast import twice\ndef build")
    keys = "[each.key for each in plan(load_study('study.toml'))]"
    planning = f"from tracker.studies import *; print({keys})"
    plain = "import fast, numpy; print(fast.twice(numpy.ones(1)))"
    printed = [
        subprocess.check_output([sys.executable, "-c", code], cwd=project.folder, text=True)
        for code in (planning, plain, planning)
    ]
    assert printed == [printed[0], "[2.]\n", printed[0]]


def test_a_spawned_worker_needs_none_of_the_files(project):
    project.write("helpers.py", "widen = lambda factor: lambda scale: factor * scale")
    project.edit("models.py", "stats.norm(0, 2)", "stats.norm(0, widen(3)(2))")
    line = project.edit("models.py", "def build", "from helpers import widen\ndef build").plan()
    shutil.rmtree(project.folder)
    specification = line[1]
    code = "probe.matches(model := spec.build()), model.priors['offset'].std(), spec.key"
    given = {"spec": specification, "probe": Probe.from_json(specification.configuration.probe)}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = pool.submit(eval, code, given).result()
    assert found == (True, 6, specification.key)


@pytest.mark.slow
def test_one_dask_worker_keeps_two_studies_helpers_apart(project, other_project, tmp_path_factory):
    specifications = []
    for each, width in ((project, 3), (other_project, 5)):
        each.write("helpers.py", f"WIDTH = {width}")
        each.edit("models.py", "    x, y", "    from helpers import WIDTH\n    x, y")
        specifications += each.edit("models.py", "(0, 2)", "(0, WIDTH)").plan()[:1]
        shutil.rmtree(each.folder)
    with dask_cluster(tmp_path_factory.mktemp("workers")) as client:
        worker = next(iter(client.nthreads()))
        code = "[spec.build().priors['offset'].std() for spec in specs * 2]"
        found = client.submit(eval, code, {"specs": specifications}, workers=[worker]).result()
    assert found == [3, 5, 3, 5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def build(", "def build((", r"models\.py, line 5 is not valid Python"),
        (
            "from scipy",
            "import nowhere\nfrom scipy",
            r"No module named 'nowhere' \(models.py, line 2",
        ),
        ("from scipy", "raise SystemExit(3)\nfrom scipy", "could not be loaded: SystemExit"),
        ("norm(0, 2)", "norm(0, 1 / 0)", r"'flat'.*ZeroDivisionError.*models\.py, line 7"),
        ("return Model", "Model", "returned NoneType, not a runners.Model"),
        ("error_model, prior", "prior", "takes 3 positional arguments but 4"),
        ('data["x"]', 'data["xs"]', "Unknown column 'xs'. Did you mean 'x'"),
        ('prior.get("slope_scale", 1.0)', 'prior["s"]', r"'line'.*Set s under \[priors.default\]"),
        (".sum(axis=1)", ".sum(axis=1) * float('nan')", "'flat'.*NaN at offset="),
    ],
)
def test_a_fault_in_the_model_is_one_message(project, old, new, message):
    with pytest.raises((TrackerError, ModelError), match=message):
        project.edit("models.py", old, new).plan()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[:, None] * x", "[:, None] * x * float('nan')", "NaN at offset="),
        ("1.0))", "1.0) / 0)", "ZeroDivisionError"),
        ("1.0))", "1.0) * -1)", "prior of slope is improper"),
    ],
)
def test_a_fault_in_one_model_leaves_the_others_to_run(project, old, new, message):
    project.add("[priors.default]\nslope_scale = 2")
    flat, line = project.edit("models.py", old, new).plan()
    assert Probe.from_json(flat.configuration.probe).matches(flat.build())
    with pytest.raises(ModelError, match=message):
        line.build()


def test_a_crash_under_a_mistyped_name_refuses_the_study(project):
    project.edit("models.py", "    x, y", '    {"flat": 0, "line": 1}[hypothesis]\n    x, y')
    with pytest.raises(ModelError, match=r"KeyError.*Did you mean 'line'"):
        project.edit("study.toml", '"line"', '"lien"').plan()
    with pytest.raises(ModelError, match="names no hypothesis 'wave'"):
        project.edit("study.toml", '"lien"', '"wave"').plan()


def test_names_that_give_one_model_are_reported(project, caplog):
    project.edit("study.toml", '"line"', '"wave"').plan()
    assert "'flat' and 'wave' give the same model" in caplog.text
    project.edit("study.toml", '"wave"', '"slope1"').plan()  # "slope" names no hypothesis.
    assert "'flat' and 'slope1' give the same model" in caplog.text


def test_a_problem_can_declare_its_names_and_make_its_own_data(project):
    declaration = """
        import pandas, tracker
        PROBLEM = tracker.Problem(
            build,
            hypotheses=["flat", "line"],
            datasets={"ramp": lambda o: pandas.DataFrame({"x": range(o.get("n", 2)), "y": 0.0})},
        )
    """.replace("\n        ", "\n")
    project.edit("models.py", "=log_likelihood)", "=log_likelihood)" + declaration)
    project.edit("study.toml", ":build", ":PROBLEM")
    project.edit("study.toml", 'path = "data.csv"', 'name = "ramp"\nn = 5\nsimulated = true')
    dataset = project.plan()[0].dataset
    assert (dataset.name, len(dataset.data), dataset.simulated) == ("ramp", 5, True)
    with pytest.raises(TrackerError, match=r"Unknown hypothesis 'flit'. Did you mean 'flat'"):
        project.edit("study.toml", '"flat"', '"flit"').plan()
