import pytest

from tests.servers import free_port
from tests.tracker.execution.studies import results, write_study
from tracker.execution import run_study
from tracker.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace.at(tmp_path / "home")


@pytest.fixture(autouse=True)
def mlflow_is_down(monkeypatch):
    """No result depends on MLflow, and making its store anew for each test would take seconds."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The results of hypotheses a to c at seed 1, from one process that nothing disturbed."""
    folder = tmp_path_factory.mktemp("undisturbed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
        outcome = run_study(write_study(folder, "abc"), 1, workspace=Workspace.at(folder / "home"))
    found = results(outcome.workspace)
    assert len(found) == 3
    return found
