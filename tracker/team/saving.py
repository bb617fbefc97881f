"""Handing a run's chain to other programs."""

from pathlib import Path

from tracker.artifacts import files, getdist
from tracker.errors import TrackerError
from tracker.mirror.loading import load_artifact, load_chain
from tracker.store.records import RunRecord
from tracker.workspace import Workspace


def save_chain(
    workspace: Workspace, run: RunRecord, path: Path, *, for_getdist: bool = False
) -> list[Path]:
    """Writes the NetCDF file, or GetDist's files with `path` as their root; gives their paths."""
    if path.exists() and not path.is_file():
        raise TrackerError(f"{path} is not a file. Name one to write.")
    if for_getdist:
        contents = getdist.to_files(load_chain(workspace, run), path.name.removesuffix(".txt"))
    else:
        contents = {path.name: load_artifact(workspace, run, files.CHAIN)}
    for name, content in contents.items():
        files.write_atomically(path.with_name(name), content)
        workspace.note_output(path.with_name(name))
    return [path.with_name(name) for name in contents]
