"""The stored runs and analyses that upkeep goes over."""

from tracker.mirror.entries import Stored
from tracker.store.analyses import list_analyses
from tracker.store.records import StudyRecord
from tracker.store.runs import RunFilter, list_runs
from tracker.store.studies import find_study
from tracker.studies import load_study
from tracker.workspace import Workspace


def stored_study(workspace: Workspace, reference: str) -> StudyRecord:
    """The study as it was last run, by its name or its file. No model is loaded."""
    name = load_study(reference).name if reference.lower().endswith(".toml") else reference
    return find_study(workspace.store, name, workspace.identity, workspace.user)


def stored_records(workspace: Workspace, study: StudyRecord | None) -> list[Stored]:
    """Those of one study or of all, oldest first. Retracted runs are among them."""
    runs = list_runs(workspace.store, RunFilter(study_ids=[study.id] if study else None))
    analyses = list_analyses(workspace.store, **({"study_id": study.id} if study else {}))
    finished = (run for run in reversed(runs) if run.status in ("finished", "retracted"))
    return [*finished, *analyses]
