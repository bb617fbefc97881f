import shutil

import pytest

from tests.slopes import write_study
from tracker.execution import run_study
from tracker.identity.opening import open_study
from tracker.studies import load_study
from tracker.workspace import Workspace

QUASAR = """\
name = "two-by-two"
problem = "quasar"
hypotheses = ["null", "dipole"]
error_models = ["AAA", "A0A0A0"]
dataset.name = "king2012"
"""


def _finish(folder):
    workspace = Workspace.at(folder / ".tracker")
    run_study(load_study(folder / "study.toml"), jobs=1, workspace=workspace, progress=False)
    return folder


def _enter_copy(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))
    return open_study("study.toml")


@pytest.fixture(scope="session")
def finished_slopes(tmp_path_factory):
    write_study(folder := tmp_path_factory.mktemp("slopes"))
    return _finish(folder)


@pytest.fixture
def slopes(finished_slopes, tmp_path, monkeypatch):
    """The study of `tests.slopes`, finished, in the current folder."""
    return _enter_copy(finished_slopes, tmp_path, monkeypatch)


@pytest.fixture
def variant(slopes):
    """`variant(data=, models=, study=)` rewrites that study and runs it."""

    def run(**parts):
        folder = slopes.workspace.home.parent
        write_study(folder, **parts)
        return open_study(_finish(folder) / "study.toml")

    return run


@pytest.fixture(scope="session")
def finished_quasar(tmp_path_factory, public_data):
    public_data("full-parse.tsv")
    folder = tmp_path_factory.mktemp("quasar")
    (folder / "study.toml").write_text(QUASAR)
    return _finish(folder)


@pytest.fixture
def quasar(finished_quasar, tmp_path, monkeypatch):
    """Null and dipole under AAA and A0A0A0, on the real catalogue."""
    return _enter_copy(finished_quasar, tmp_path, monkeypatch)
