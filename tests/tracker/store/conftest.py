import pytest

from tracker.workspace import Workspace


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    """A workspace that is not yet created, on each database in turn."""
    if request.param == "sqlite":
        return Workspace.at(tmp_path / "home")
    return Workspace.at(tmp_path / "home", request.getfixturevalue("postgres").new_database())


@pytest.fixture
def store(empty):
    with empty.create().store as store:
        yield store
