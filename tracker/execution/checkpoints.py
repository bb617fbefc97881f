"""The saved states of unfinished runs, as files in the workspace."""

import logging
import os
from pathlib import Path

from runners import Checkpoint
from runners.errors import ModelError
from tracker.artifacts.files import write_atomically
from tracker.errors import TrackerError
from tracker.workspace import Workspace

logger = logging.getLogger(__name__)


def interval() -> float:
    """The seconds of sampling between checkpoints."""
    text = os.environ.get("TRACKER_CHECKPOINT_SECONDS") or "30"
    if not text.replace(".", "", 1).isdecimal():
        raise TrackerError(f"TRACKER_CHECKPOINT_SECONDS must be a number of seconds, not {text!r}.")
    return float(text)


def save(workspace: Workspace, uid: str, checkpoint: bytes) -> None:
    write_atomically(_path(workspace, uid), checkpoint)


def load(workspace: Workspace, uid: str) -> bytes | None:
    path = _path(workspace, uid)
    try:
        checkpoint = path.read_bytes()
        Checkpoint.from_bytes(checkpoint)
    except FileNotFoundError:
        return None
    except ModelError:
        logger.warning("The checkpoint %s is damaged, so its run starts again.", path)
        return None
    return checkpoint


def discard(workspace: Workspace, uid: str) -> None:
    _path(workspace, uid).unlink(missing_ok=True)


def _path(workspace: Workspace, uid: str) -> Path:
    # The uid comes from a shared database, and must not be able to name another folder.
    return workspace.home / "checkpoints" / f"{''.join(filter(str.isalnum, uid))}.npz"
