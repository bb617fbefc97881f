import pytest

from tracker.artifacts import files
from tracker.errors import TrackerError
from tracker.store.records import Artifact
from tracker.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace.at(tmp_path / ".tracker")


@pytest.mark.parametrize(("damage", "word"), [(b"ab", "truncated"), (b"abd", "altered")])
def test_a_damaged_file_is_refused_until_it_is_kept_again(workspace, damage, word):
    (artifact,) = files.save(workspace, {"chain.nc": b"abc"})
    assert artifact.sha256.startswith("ba7816bf8f01cfea")  # The standard's own example.
    files.path_of(workspace, artifact).write_bytes(damage)
    with pytest.raises(TrackerError, match=f"{word}.*verify --repair"):
        files.read(workspace, artifact)
    files.save(workspace, {"chain.nc": b"abc"})
    assert files.read(workspace, artifact) == b"abc"


@pytest.mark.parametrize(
    ("name", "checksum"),
    [(name, "0" * 64) for name in ("../x", "..", "/x", "a/../../x", r"a\..\x", "C:x", "", "a\n")]
    + [("x", checksum) for checksum in ("..", "0" * 63 + "/", "/" + "0" * 64, "")],
)
def test_a_record_cannot_name_a_path(workspace, name, checksum):
    with pytest.raises(TrackerError, match="refused"):
        files.path_of(workspace, Artifact(name, checksum, 0))


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    files.write_atomically(tmp_path / "file", b"old")
    with pytest.raises(KeyboardInterrupt), files.replacing(tmp_path / "file") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
