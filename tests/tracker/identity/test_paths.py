"""Paths that a model asks about, files that it makes once, and reads away from its own stack."""

import os
import pickle
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tracker.inputs import watching

slow = pytest.mark.slow
OPTIONAL = "float(F.read_text()) if F.exists() else 1.0"
SUM = "1 + sum(float(Path(f).read_text()) for f in {})"


@pytest.mark.parametrize(
    ("expression", "setup", "new", "value"),
    [
        (OPTIONAL, "F = HERE.parent / 'calib/x'", "../calib/x", 5),
        pytest.param(OPTIONAL, "F = Path('.settings')", ".settings", 5, marks=slow),
        pytest.param(
            "V",
            "try: V = float(np.loadtxt('../x'))\nexcept OSError: V = 1.0",
            "../x",
            5,
            marks=slow,
        ),
        pytest.param(SUM.format("HERE.parent.glob('n/*/x')"), "", "../n/1/x", 6, marks=slow),
        pytest.param(
            SUM.format("glob('../more/*')"), "from glob import glob", "../more/x", 6, marks=slow
        ),
    ],
)
def test_a_file_that_appears_elsewhere_counts(here, expression, setup, new, value):
    Path("../n/1").mkdir(parents=True)
    here.reading(expression, setup).run()
    assert "a" not in here.write(new, 5).table()
    here.run()
    assert here.table() == {"a": value, "b": 0}
    Path(new).unlink()
    assert here.table()["a"] == 1


@slow
def test_a_link_that_is_pointed_elsewhere_counts(here):
    here.write("../c/1", 1).write("../c/5", 5)
    (link := Path("../c/now")).symlink_to("1")
    here.reading("float((HERE.parent / 'c/now').resolve().read_text())").run()
    link.unlink()
    link.symlink_to("5")
    assert (here.table(), here.run(), here.table()["a"]) == ({"b": 0}, 1, 5)


@slow
def test_another_home_counts_and_a_third_user_exports_the_study_that_fits(here, monkeypatch):
    here.reading("float((Path.home() / 'calib').read_text())")
    for user, value, runs in (("ann", 1, 2), ("bob", 5, 1)):
        here.write(f"../{user}/calib", value)
        monkeypatch.setenv("HOME", str(Path("..", user).resolve()))
        monkeypatch.setenv("TRACKER_USER", user)
        assert (here.run(), here.table()["a"]) == (runs, value)
    monkeypatch.setenv("TRACKER_USER", "carl")
    assert here.cli("export", "study.toml").code == 0
    rows = zipfile.ZipFile("mine.zip").read("rows.json")
    assert b'"owner":"bob"' in rows.replace(b" ", b"")


@slow
@pytest.mark.parametrize(
    "work",
    [
        "with ThreadPoolExecutor() as pool: pool.submit(found.extend, values).result()",
        "os.older_pool.submit(found.extend, values).result()",
        "(thread := Thread(target=found.extend, args=[values])).start(); thread.join()",
    ],
)
def test_a_file_that_is_read_on_another_thread_counts(here, monkeypatch, work):
    setup = "from concurrent.futures import *\nfrom threading import Thread\n"
    setup += f"found, values = [], map(np.loadtxt, ['../x'])\n{work}"
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        monkeypatch.setattr(os, "older_pool", pool, raising=False)
        here.write("../x", 1.0).reading("round(float(found[0]))", setup).run()
        assert here.table()["a"] == 1
        assert here.write("../x", 1.1).table() == {}


MAKE = """
    def setting():
        if not (file := HERE / "config").exists():
            file.write_text("1")
        return float(file.read_text())
"""


@pytest.mark.parametrize(
    ("expression", "more"),
    [
        pytest.param("VALUE", "VALUE = setting()", marks=slow),
        pytest.param("setting()", "", marks=slow),
        pytest.param("data", "", marks=slow),
    ],
)
def test_a_file_that_is_written_only_if_missing_is_an_input(here, expression, more):
    here.write("data", 0).reading(expression, f"{MAKE}\n    {more}")
    if expression == "data":
        here.edit("study.toml", ':build"', ':P"\ndataset = { path = "data" }')
        problem = "P = Problem(build, load=lambda *_: setting())"
        here.write("models.py", Path("models.py").read_text() + problem)
    assert (here.run(), here.run(), here.table()["a"]) == (2, 0, 1)
    assert "a" not in here.write("config", 5).table()
    here.run()
    assert here.table()["a"] == 5


def test_the_watched_functions_behave_as_they_did(tmp_path):
    watching.start()
    holder = type("Holder", (), {"stat": os.stat})()
    assert holder.stat(path=tmp_path) == tmp_path.stat()
    assert pickle.loads(pickle.dumps(os.stat)) is os.stat
    assert os.stat in os.supports_follow_symlinks & os.supports_dir_fd & os.supports_fd
    (tmp_path / "link").symlink_to("nowhere")
    assert Path(
        shutil.copy2(tmp_path / "link", tmp_path / "copy", follow_symlinks=False)
    ).is_symlink()
    with pytest.raises(FileNotFoundError, match="nowhere"):
        holder.stat(tmp_path / "nowhere")
    with ThreadPoolExecutor() as pool:
        assert pool.submit(dict, function=1, pool=2).result() == {"function": 1, "pool": 2}
