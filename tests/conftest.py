import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    DO_NOT_TRACK="true",
    MLFLOW_MODEL_CATALOG_URI="",
    TRACKER_OFFLINE="1",
)
for name in ("TRACKER_HOME", "TRACKER_DATABASE_URL", "MLFLOW_TRACKING_URI"):
    os.environ.pop(name, None)
if "TRACKER_DATA_DIR" in os.environ:  # Tests change folder.
    os.environ["TRACKER_DATA_DIR"] = str(Path(os.environ["TRACKER_DATA_DIR"]).resolve())


def _require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("TRACKER_TESTS_NO_SKIP") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def require():
    """`require(present, reason)` skips a test that lacks something; in CI it fails the test."""
    return _require


@pytest.fixture(scope="session")
def public_data():
    """`public_data(name)` is the path of a public data file."""

    def find(name):
        path = Path(os.environ.get("TRACKER_DATA_DIR", "")) / name
        _require(path.is_file(), f"public data: {name} is not in TRACKER_DATA_DIR")
        return path

    return find


@pytest.fixture
def workspace_of(tmp_path_factory, worker_id, require):
    """A workspace in which a built-in study has been run, made once for all tests."""
    from tests.manual import require_success, shell

    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def make(study):
        folder = base / f"built-in-{study}"
        folder.mkdir(exist_ok=True)
        with FileLock(folder / "lock"):
            require_success(shell(f"tracker run {study}", folder), require)
        return folder / ".tracker"

    return make
