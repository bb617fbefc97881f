"""No model sees what another model or a notebook left in the process, and none leaves anything."""

import os
import py_compile
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

import tracker

slow = pytest.mark.slow
ON_PATH = "import sys\nsys.path.insert(0, str(HERE.parent / 'lib'))\nimport physics\n"


@pytest.mark.parametrize(
    ("setup", "jobs"),
    [
        ("SEEN = []", 1),
        pytest.param(ON_PATH + "SEEN = physics.SEEN", 1, marks=slow),
        pytest.param(ON_PATH + "SEEN = physics.SEEN", 2, marks=slow),
    ],
)
def test_each_model_is_built_from_fresh_modules(here, setup, jobs):
    build = "build = lambda data, name, *_: SEEN.append(name) or constant(float(len(SEEN)))"
    here.write("../lib/physics.py", "SEEN = []").study(f"{setup}\n{build}")
    assert list(tracker.run("study.toml", jobs=jobs, progress=False)["log_z"]) == [1, 1]


@slow
def test_so_is_each_point_of_a_sweep(here):
    setup = "SEEN = []\ndef total(k): return SEEN.append(k) or float(sum(SEEN))"
    here.reading("total(prior.get('k', 1))", setup).run()
    swept = tracker.sweep("mine", "a", "b", {"k": [1, 2, 3]}, jobs=1, progress=False)
    assert list(swept["log_bayes_factor"]) == pytest.approx([1, 2, 3])


@pytest.mark.slow
def test_a_notebooks_stale_module_is_neither_used_nor_disturbed(here, monkeypatch, tmp_path):
    here.write("../lib/physics.py", "from consts import V").write("../lib/consts.py", "V = 1.0")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    py_compile.compile(str(consts := tmp_path / "lib/consts.py"))
    before, stale = consts.stat(), import_module("physics")
    try:
        here.reading("physics.V", "import physics")
        for value in (5.0, 7.0):  # To Python, the .pyc still seems current.
            here.write(consts, f"V = {value}")
            os.utime(consts, ns=(before.st_atime_ns, before.st_mtime_ns))
            assert (here.run(), here.table()["a"]) == (2, value)
        assert (sys.modules["physics"], sys.modules["consts"].V) == (stale, 1)
    finally:
        del sys.modules["physics"], sys.modules["consts"]


@slow
def test_a_copied_project_uses_its_own_modules_and_what_they_read(here, monkeypatch, tmp_path):
    physics = "from pathlib import Path\nV = float(Path(__file__).with_name('gain').read_text())"
    here.write("../lib/physics.py", physics).write("../lib/gain", 1)
    here.reading("physics.V", ON_PATH).run()
    shutil.copytree("../lib", tmp_path / "copy/lib")
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "copy/study"))
    assert here.write("../lib/gain", 5).table() == {}
    assert (here.run(), here.table()["a"]) == (2, 5)


@pytest.mark.slow
def test_what_a_model_sets_holds_for_it_alone(here):
    setup = """
        import sys
        os.environ.setdefault("GAIN", "1")
        sys.path.append("nowhere")
        os.chdir(HERE / "tables")
        late = lambda p: float(os.environ["GAIN"]) * float(Path("v").read_text())
        build = lambda *_: Model({}, late, observed=[0.0])
    """
    before = Path.cwd(), list(sys.path)
    here.write("tables/v", 2).study(setup)
    assert (here.run(), here.run(), here.table()["a"]) == (2, 0, 2)
    assert (here.edit("models.py", '"1"', '"5"').run(), here.table()["a"]) == (2, 10)
    assert here.write("tables/v", 3).table() == {}
    assert (Path.cwd(), sys.path, os.getenv("GAIN")) == (*before, None)


@slow
def test_a_model_may_change_folder_and_back(here):
    setup = """
        import contextlib
        def read():
            with contextlib.chdir("tables"):
                return round(float(Path("v").read_text()))
    """
    here.write("tables/v", 1).reading("read()", setup)
    assert (here.run(), here.run(), here.table()) == (2, 0, {"a": 1, "b": 0})
    assert here.write("tables/v", 1.1).table() == {"b": 0}
