import pytest

from tests.servers import free_port
from tests.tracker.identity.folders import Folder


@pytest.fixture
def here(tmp_path, monkeypatch, cli):
    """The current folder, with a study to edit. No result depends on MLflow, so it is down."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    return Folder(cli)
