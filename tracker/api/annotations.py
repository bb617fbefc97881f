"""What people say of a run. Its result never changes."""

from collections.abc import Sequence

from tracker.errors import TrackerError, unknown
from tracker.store import annotations
from tracker.store.details import run_details
from tracker.store.runs import get_run
from tracker.workspace import Workspace


def tag_run(
    run_id: int | str, tags: Sequence[str], remove: bool = False, workspace: Workspace | None = None
) -> list[str]:
    """Add tags, or remove them. Returns those that the run now has."""
    store = (workspace or Workspace.find()).store
    run = get_run(store, run_id)
    if remove:
        present = run_details(store, run.id).tags
        for tag in tags:
            if tag not in present:
                raise unknown(f"tag of run {run.id}", tag, present)
        annotations.remove_tags(store, run, tags)
    else:
        annotations.add_tags(store, run, tags)
    return run_details(store, run.id).tags


def note_run(run_id: int | str, text: str, workspace: Workspace | None = None) -> None:
    if not text.strip():
        raise TrackerError("The note is empty. Give its text in quotes, after the run's id.")
    workspace = workspace or Workspace.find()
    annotations.add_note(workspace.store, get_run(workspace.store, run_id), workspace.user, text)


def retract_run(run_id: int | str, reason: str = "", workspace: Workspace | None = None) -> None:
    """Hide a run from tables and verdicts. It stays in history."""
    store = (workspace or Workspace.find()).store
    annotations.retract(store, get_run(store, run_id), reason)


def restore_run(run_id: int | str, workspace: Workspace | None = None) -> None:
    store = (workspace or Workspace.find()).store
    run = get_run(store, run_id)
    if run.status != "retracted":
        raise TrackerError(
            f"Run {run.id} is {run.status}, not retracted: there is nothing to undo."
        )
    annotations.restore(store, run)
