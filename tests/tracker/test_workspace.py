import pytest

from tracker.errors import TrackerError
from tracker.store.runs import list_runs
from tracker.workspace import Workspace


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("TRACKER_HOME", "TRACKER_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)


def test_a_query_creates_nothing(tmp_path, monkeypatch):
    with pytest.raises(TrackerError, match="No workspace"):
        Workspace.find()
    monkeypatch.setenv("TRACKER_HOME", str(tmp_path))
    with pytest.raises(TrackerError, match="no history yet"):
        list_runs(Workspace.find().store)
    assert list(tmp_path.iterdir()) == []


def test_the_nearest_workspace_above_is_used(tmp_path, monkeypatch):
    Workspace.find(create=True)
    inner = Workspace.at(tmp_path / "a" / ".tracker").create()
    (tmp_path / "a" / "b").mkdir()
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert Workspace.find(create=True) == inner


@pytest.mark.parametrize("name", ["with space", "100%41", "why?", "a#b", "é@x:y"])
def test_a_workspace_keeps_its_identity_when_moved_to_any_name(tmp_path, name):
    identity = Workspace.at(tmp_path / "old").create().identity
    moved = Workspace.at((tmp_path / "old").rename(tmp_path / name))
    assert moved.create().identity == identity != ""
    assert moved.store.file == tmp_path / name / "tracker.db"
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_reader_of_a_shared_database_needs_no_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKER_DATABASE_URL", Workspace.at(tmp_path / "a").create().database_url)
    assert list_runs(Workspace.find().store) == []
    assert not (tmp_path / ".tracker").exists()


def test_a_damaged_database_and_an_unusable_folder_get_a_message(tmp_path):
    (tmp_path / "tracker.db").write_text("These are not the pages of a database. " * 10)
    with pytest.raises(TrackerError, match="file is not a database"):
        Workspace.at(tmp_path).create()
    with pytest.raises(TrackerError, match="Cannot write the workspace"):
        Workspace.at(tmp_path / "tracker.db" / "home").create()
