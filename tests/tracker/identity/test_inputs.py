"""Files, variables and libraries that a model reads by itself."""

import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tracker
from tests.tracker.identity.folders import QUICK
from tracker.identity.opening import open_study
from tracker.inputs import hashes

slow = pytest.mark.slow
READ = 'float(Path("calib.json").read_text())'
CACHED = "from functools import cache\n@cache\ndef read(): return " + READ
PEAKED = """
    def build(data, hypothesis, error_model, prior):
        def log_likelihood(p):
            x = p["x"]
            {body}
        if hypothesis == "b":
            return constant(0.0)
        return Model({{"x": stats.uniform(-50, 100)}}, log_likelihood, observed=[0.0])
"""


def test_no_command_gives_the_value_from_before_a_file_was_edited(here):
    here.write("calib.json", 4.94).reading(READ).run()
    assert here.table() == {"a": 4.94, "b": 0}
    here.write("calib.json", -0.21)
    assert here.table() == here.table("mine") == {"b": 0}
    for command in ("verdict mine a b", "verdict study.toml a b", "plot mine verdict a b"):
        printed = here.cli(*command.split())
        assert (printed.code, printed.out) == (1, "")
        assert "Changed since a ran: the file calib.json." in printed.err
    with pytest.raises(tracker.TrackerError, match="no result"):
        tracker.draws("mine", "a")
    assert (here.run(), here.table()["a"]) == (1, -0.21)
    assert here.write("calib.json", 4.94).table()["a"] == 4.94


@slow
def test_a_report_never_publishes_the_old_value(here):
    here.write("calib.json", 4.94).reading(READ).run()
    shutil.copy("models.py", "../copy.py")
    here.write("calib.json", -0.21).cli("report", "mine")
    assert "4.94" not in Path("mine-report.html").read_text(encoding="utf-8")
    refused = here.cli("report", "mine@1", "--model-file", "../copy.py", "-o", "other.html")
    assert "calib.json is not what it was" in refused.err
    assert not Path("other.html").exists()


@slow
@pytest.mark.parametrize(
    ("expression", "setup"),
    [
        ("VALUE", "VALUE = json.load(open(HERE / 'calib.json'))"),
        ("float(np.loadtxt('calib.json'))", ""),
        ("float(pd.read_csv(HERE / 'calib.json', header=None).iloc[0, 0])", ""),
        ("float(np.fromfile('calib.json', sep=' ')[0])", ""),
        ("float(subprocess.check_output(['cat', 'calib.json']))", "import subprocess"),
        (
            "ThreadPoolExecutor().submit(lambda: " + READ + ").result()",
            "from concurrent.futures import *",
        ),
    ],
)
def test_a_file_counts_however_python_reads_it(here, expression, setup):
    # Rounding hides the edit from every probe, so only the hash can show it.
    here.write("calib.json", 1.0).reading(f"round({expression})", setup).run()
    assert "a" in here.table()
    assert "a" not in here.write("calib.json", 1.1).table()


@slow
def test_libraries_own_files_and_variables_are_not_inputs(here):
    libraries = """
        import warnings, matplotlib.pyplot, numba, tempfile
        from astropy import cosmology
        from astropy.io import fits

        warnings.warn("Its line of code is read.")
        twice = numba.njit(cache=True)(lambda x: 2 * x)
    """
    here.write("calib.json", 1.0).reading(f"twice(cosmology.Planck18.h) * {READ}", libraries)
    subprocess.run([sys.executable, "-m", "tracker", "run", "study.toml"], check=True)
    a, b = (cell.configuration.inputs for cell in open_study("mine").cells)
    assert ([str(each) for each in a], b) == (["the file calib.json"], set())


@slow
def test_a_cache_hides_no_file_from_the_second_model(here):
    here.study(CACHED + "\nbuild = lambda data, name, *_: constant(round(read()) + ord(name))")
    here.write("calib.json", 1.0).run()
    assert here.write("calib.json", 1.1).table() == {}


@slow
def test_a_file_that_appears_counts(here):
    here.reading("round(sum(float(path.read_text()) for path in HERE.glob('*.cal')))").run()
    assert here.write("new.cal", 0.1).table() == {"b": 0}
    assert (here.run(), here.run()) == (1, 0)


@slow
def test_an_sqlite_database_counts(here):
    def store(value):
        with sqlite3.connect("../values.db") as connection:
            connection.execute(f"CREATE TABLE t{value} (x)")

    store(1)
    here.reading("0 * id(sqlite3.connect('../values.db'))", "import sqlite3").run()
    store(2)
    assert here.table() == {"b": 0}


@pytest.mark.parametrize(
    "expression",
    [
        "os.environ.get('CALIBRATION', '1')",
        pytest.param("os.getenv('CALIBRATION') or 1", marks=slow),
        pytest.param("dict(os.environ).get('CALIBRATION', 1)", marks=slow),
        pytest.param("os.environ.setdefault('CALIBRATION', '1')", marks=slow),
    ],
)
def test_a_variable_counts_and_its_value_is_never_stored(here, monkeypatch, expression):
    monkeypatch.setenv("CALIBRATION", "")
    monkeypatch.delenv("CALIBRATION")
    here.reading(f"round(float({expression}))").run()
    monkeypatch.setenv("UNRELATED", "1")
    assert here.table() == {"a": 1, "b": 0}
    monkeypatch.setenv("CALIBRATION", "1.0123456789")
    assert here.table() == {"b": 0}
    assert (here.run(), here.run()) == (1, 0)
    assert here.cli("export", "mine").code == 0
    stored = Path(".tracker/tracker.db").read_bytes() + zipfile.ZipFile("mine.zip").read(
        "rows.json"
    )
    assert b"CALIBRATION" in stored
    assert b"0123456789" not in stored


@slow
def test_a_colleague_with_another_copy_of_the_file_does_not_get_my_value(here, monkeypatch):
    here.write("calib.json", 1.0).reading(READ).run()
    monkeypatch.setenv("TRACKER_DATABASE_URL", f"sqlite:///{Path.cwd()}/.tracker/tracker.db")
    monkeypatch.setenv("TRACKER_USER", "bob")
    monkeypatch.chdir(shutil.copytree(".", "../bob", ignore=shutil.ignore_patterns(".tracker")))
    assert here.table() == here.table("mine") == {"a": 1, "b": 0}
    here.write("calib.json", 2.0)
    assert here.table() == {"b": 0}
    assert "reads other values here" in here.cli("verdict", "mine", "a", "b").err
    assert (here.run(), here.table("mine")) == (1, {"a": 2, "b": 0})


@slow
def test_an_import_does_not_merge_runs_that_read_different_files(here, monkeypatch):
    here.write("calib.json", 1.0).reading(f"round({READ})").run()
    here.cli("export", "mine", "-o", "../mine.zip")
    monkeypatch.chdir(shutil.copytree(".", "../bob", ignore=shutil.ignore_patterns(".tracker")))
    monkeypatch.setenv("TRACKER_USER", "bob")
    here.write("calib.json", 1.1).run()
    for new in (1, 0):
        assert here.cli("import", "../mine.zip", "-f", "json").json["runs"] == new
    assert here.write("calib.json", 1.0).run() == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "before", "after", "log_z"),
    [
        # A tabulated likelihood narrows, under a prior 100 wide.
        ("return np.where(abs(x) < unseen('side.txt'), 0, -1e3 * abs(x))", 0.8, 0.2, np.log(0.004)),
        pytest.param(
            "return np.where(abs(x) < unseen('side.txt'), 0, -1e3 * abs(x))",
            *(0.4, 0.8, np.log(0.016)),
            marks=slow,
        ),
        # At draws from the prior, ln L is so large that a relative tolerance hides the change.
        pytest.param(
            "return unseen('side.txt') - 0.5 * (x / 1e-6) ** 2",
            *(0.0, -12.5, np.log(1e-8 * np.sqrt(2 * np.pi)) - 12.5),
            marks=slow,
        ),
    ],
)
def test_an_edit_that_python_cannot_see_is_found_at_the_peak(here, body, before, after, log_z):
    here.write("side.txt", before).study(PEAKED.format(body=body), QUICK).run()
    assert here.write("side.txt", after).table() == {"b": 0}
    assert here.run() == 1
    assert here.table()["a"] == pytest.approx(log_z, abs=0.3)
    assert here.write("side.txt", before).run() == 0


@slow
def test_a_file_that_is_read_only_near_the_peak_counts(here, monkeypatch):
    monkeypatch.setenv("TRACKER_CHECKPOINT_SECONDS", "0")
    body = f"return -0.5 * x**2 + (round({READ}) if (abs(x) < 0.01).any() else 0)"
    here.write("calib.json", 0.0).study(PEAKED.format(body=body), QUICK).run()
    assert "a" in here.table()
    assert here.write("calib.json", 0.1).table() == {"b": 0}


@slow
def test_a_hyperparameter_that_is_read_only_near_the_peak_counts(here):
    body = "return -0.5 * x**2 + (prior.get('k', 0) if (abs(x) < 0.01).any() else 0)"
    here.study(PEAKED.format(body=body), QUICK).edit("models.py", "t(0.0)", "t(prior.get('k', 0))")
    here.run()
    assert here.edit("study.toml", "[sampler]", "[priors.default]\nk = 2\n[sampler]").table() == {}


@slow
def test_a_run_fails_if_its_file_is_edited_under_it(here):
    edit = "len(x) < 200 or os.system('echo 2 > ca' + '\"\"lib.json')"
    body = f"value = {READ}; {edit}; return value - 0.5 * x**2"
    here.write("calib.json", 1.0).study(PEAKED.format(body=body), QUICK)
    printed = here.cli("run", "study.toml", "-j1")
    assert "the file calib.json differs" in printed.err
    assert "a" not in here.write("calib.json", 1.0).table()


@slow
def test_a_run_is_probed_if_an_unseen_file_changed_while_it_was_made(here):
    edit = "len(x) < 200 or unseen('side.txt') or os.system('echo 2 > si' + '\"\"de.txt')"
    body = f"{edit}; return unseen('side.txt') * (abs(x) < 1) - 0.5 * x**2"
    here.write("side.txt", 0.0).study(PEAKED.format(body=body), QUICK).run()
    assert here.write("side.txt", 0.0).table() == {"b": 0}


@pytest.mark.slow
def test_a_probe_is_made_once_and_only_when_something_has_changed(here):
    counting = "lambda p: print(file=open(HERE / 'calls.log', 'a')) or float(ord(name))"
    here.study(f"build = lambda data, name, *_: Model({{}}, {counting}, observed=[0.0])").run()

    def calls():
        before = Path("calls.log").stat().st_size
        assert here.table() == here.table("mine") == {"a": 97, "b": 98}
        assert here.run() == 0
        return Path("calls.log").stat().st_size - before

    assert calls() == 0
    for command in ("plot mine table", "export mine", "chain 1"):
        assert here.cli(*command.split()).code == 0
    here.edit("models.py", "HERE =", "# A comment.\nHERE =")
    assert calls() == 0
    here.write("tables/notes.txt", "new")
    assert calls() > 0
    assert calls() == 0


@slow
def test_files_that_a_model_writes_for_itself_are_not_inputs(here):
    setup = """
        import subprocess, tempfile
        def through_files(name):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "in").write_text(str(ord(name)))
                subprocess.run(["cp", Path(folder, "in"), "result.txt"])
            return float(Path("result.txt").read_text())
        build = lambda data, name, *_: Model({}, lambda p: through_files(name), observed=[0.0])
    """
    assert (here.study(setup).run(), here.run()) == (2, 0)
    assert here.table() == {"a": 97, "b": 98}


def install(folder, version, value):
    shutil.rmtree(folder, ignore_errors=True)
    sys.modules.pop("calibrate", None)
    (folder / f"calibrate-{version}.dist-info").mkdir(parents=True)
    metadata = f"Metadata-Version: 2.1\nName: calibrate\nVersion: {version}\n"
    (folder / f"calibrate-{version}.dist-info" / "METADATA").write_text(metadata)
    (folder / "calibrate.py").write_text(f"VALUE = {value}  # {version}")


@slow
def test_a_changed_library_brings_a_probe_and_a_note(here, tmp_path, monkeypatch):
    install(tmp_path / "site", "1.0", 3.0)
    monkeypatch.syspath_prepend(tmp_path / "site")
    here.reading("calibrate.VALUE", "import calibrate").run()
    install(tmp_path / "site", "1.1", 3.0)
    assert "calibrate 1.0 (now 1.1)" in here.cli("table", "mine").err
    assert (here.run(), here.table()) == (0, {"a": 3, "b": 0})
    install(tmp_path / "site", "2.0", 4.0)
    assert here.table() == {"b": 0}
    del sys.modules["calibrate"]


@slow
def test_a_module_on_the_path_counts_with_what_it_has_cached(here, tmp_path, monkeypatch):
    here.write("../lib/shared_code.py", f"from pathlib import Path\n{CACHED}")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    build = "build = lambda data, name, *_: constant(round(shared_code.read()) + ord(name))"
    here.write("calib.json", 1.0).study(f"import shared_code\n{build}").run()
    assert here.write("calib.json", 1.1).table() == {}
    assert (here.write("calib.json", 2.0).run(), here.table()) == (2, {"a": 99, "b": 100})
    assert here.edit("../lib/shared_code.py", "return ", "return 10 + ").table() == {}
    assert (here.run(), here.table()) == (2, {"a": 109, "b": 110})
    assert "shared_code" not in sys.modules


@slow
def test_what_could_not_be_checked_is_said(here, monkeypatch):
    here.write("one.txt", 1).write("two.txt", 2).reading("1.0").run()
    assert "not checked against any files" in here.cli("table", "mine@1").err
    monkeypatch.setattr("tracker.identity.surroundings.MOST_FILES", 1)
    assert "Only 1 of the files" in here.cli("table", "mine").err
    Path("study.toml").unlink()
    assert "study.toml is gone" in here.cli("table", "mine").err


@slow
def test_a_query_from_another_folder_finds_a_relative_file_or_says_why_not(here, monkeypatch):
    here.write("calib.json", 1.0).write("below/notes.txt", "").reading(READ).run()
    monkeypatch.chdir("below")
    assert here.table("mine") == {"a": 1, "b": 0}
    printed = here.write("notes.txt", "This brings a probe.").cli("verdict", "mine", "a", "b")
    assert (printed.code, printed.out) == (1, "")
    assert "could not be checked here. Building the model raised FileNotFound" in printed.err


def test_a_cached_hash_sees_an_edit_that_restores_size_and_time(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "_SETTLED_NS", -(10**9))
    path, cache = tmp_path / "big.dat", tmp_path / "hashes.json"
    path.write_text("one")
    with hashes.cached_in(cache):
        first, stamp = hashes.file_hash(path), hashes.stamp(path)
    assert first in cache.read_text()
    while hashes.stamp(path) == stamp:  # Until the file system's clock has ticked.
        path.write_text("two")
        os.utime(path, ns=(stamp.modified_ns, stamp.modified_ns))
    with hashes.cached_in(cache):
        assert hashes.file_hash(path) != first
