"""The product as a user installs it, with no extra, and used from an empty folder.

These need a package index. `TRACKER_TEST_PYTHON` names another interpreter to install under.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parent.parent


def call(*command, cwd=None, status=0, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def check_wheel(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    packages = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    assert packages == {"runners", "tracker"}
    assert {"runners/py.typed", "tracker/py.typed"} <= set(names)
    assert any(name.endswith("licenses/LICENSE") for name in names)


def check_first_hour(tracker, folder):
    folder.mkdir()
    assert call(tracker, "--version", cwd=folder).stdout.startswith("evidence-tracker ")
    demo = call(tracker, "demo", cwd=folder).stdout
    assert "simulated" in demo
    assert "tracker verdict demo" in demo

    call(tracker, "init", cwd=folder)
    rows = json.loads(call(tracker, "run", "study.toml", "-j2", "-f", "json", cwd=folder).stdout)
    assert [row["trusted"] for row in rows] == [True] * 6
    assert max(rows, key=lambda row: row["log_z"])["hypothesis"] == "line"
    call(tracker, "db", "upgrade", cwd=folder)
    runs = json.loads(call(tracker, "runs", "--format", "json", cwd=folder).stdout)
    assert [bool(run["mlflow_run_id"]) for run in runs] == [True] * 12
    call(tracker, "report", "study.toml", cwd=folder)
    assert list(folder.glob("*.html"))


def check_missing_extras(tracker, folder):
    header = {"PIXTYPE": "HEALPIX", "ORDERING": "RING", "NSIDE": 16}
    Table({"T": np.ones(12 * 16**2)}, meta=header).write(folder / "sky.fits")
    (folder / "sky.toml").write_text(
        'name = "sky"\nproblem = "cmb"\nhypotheses = ["isotropic"]\n'
        '[dataset]\npath = "sky.fits"\nunit = "K"\nframe = "galactic"\n'
    )
    for extra, arguments, variables in (
        ("cmb", ["run", "sky.toml"], {}),
        ("dask", ["run", "study.toml", "--scheduler", "tcp://127.0.0.1:1"], {}),
        ("postgres", ["runs"], {"TRACKER_DATABASE_URL": "postgresql://127.0.0.1:1/none"}),
    ):
        message = call(tracker, *arguments, cwd=folder, status=1, **variables).stderr
        assert f"pip install 'evidence-tracker[{extra}]'" in message
        assert "Traceback" not in message


def test_a_wheel_and_a_git_address_each_install_a_working_product(tmp_path, require):
    """One test, as the environment is slow to make and tests may be spread over processes."""
    call(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    check_wheel(wheel)

    call(os.environ.get("TRACKER_TEST_PYTHON", sys.executable), "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    call(programs / "pip", "install", "--no-compile", wheel)
    check_first_hour(programs / "tracker", tmp_path / "from the wheel")
    check_missing_extras(programs / "tracker", tmp_path / "from the wheel")

    require((CHECKOUT / ".git").exists(), "this is not a git checkout")
    call(programs / "pip", "uninstall", "--yes", "evidence-tracker")
    call(programs / "pip", "install", f"git+{CHECKOUT.resolve().as_uri()}")
    check_first_hour(programs / "tracker", tmp_path / "from git")
