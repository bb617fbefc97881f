"""Which stored study is meant, and whether its runs still answer it."""

from __future__ import annotations

import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import TrackerError
from tracker.queries.cells import make_cells
from tracker.queries.view import StudyView
from tracker.store.records import StudyRecord
from tracker.store.runs import RunFilter, cell_runs, list_runs
from tracker.store.studies import (
    definition,
    find_study,
    list_studies,
    stored_definition,
    study_cells,
)
from tracker.studies.builtin import builtin_names, builtin_study
from tracker.workspace import Workspace

if TYPE_CHECKING:
    from tracker.studies.study import Study

log = logging.getLogger(__name__)


def open_study(
    name_or_path: str | Path, workspace: Workspace | None = None, model_file: Path | None = None
) -> StudyView:
    """A study's table, with no run that an edit has made stale.

    A study file, or the name of a study run from this workspace, means the study as its files now
    stand. NAME@OWNER, or a colleague's study, means it as it was last run.
    """
    workspace = workspace or Workspace.find()
    if Path(name_or_path).suffix.lower() == ".toml":
        view = _from_file(workspace, Path(name_or_path))
    else:
        view = _from_name(workspace, str(name_or_path))
    return replace(view, model_file=model_file and Path(model_file))


def _from_file(workspace: Workspace, path: Path) -> StudyView:
    from tracker.studies.signature import signature
    from tracker.studies.study import load_study

    study = load_study(path)
    stored = list_studies(workspace.store, study.name)
    stored.sort(key=lambda s: (s.workspace != workspace.identity, s.owner != workspace.user))
    now = signature(study)
    for record in stored:
        if record.signature == now:
            return _as_run(workspace, record, study.folder)
    if stored and stored[0].workspace == workspace.identity:
        return _as_edited(workspace, stored[0], study)
    others = ", ".join(dict.fromkeys(f"{record.name}@{record.owner}" for record in stored))
    hint = f" A colleague's study has that name, but other files: {others}." if others else ""
    raise TrackerError(f"{path} has not been run. Start with `tracker run {path}`.{hint}")


def _from_name(workspace: Workspace, name: str) -> StudyView:
    if name in builtin_names() and not list_studies(workspace.store, name):
        raise TrackerError(f"Study '{name}' has not been run. Start with `tracker run {name}`.")
    record = find_study(workspace.store, name, workspace.identity, workspace.user)
    if record.workspace != workspace.identity:
        if name == record.name:
            log.warning("This is %s's study '%s'.", record.owner, record.name)
        return _as_run(workspace, record, None)
    path = _study_file(workspace, Path(record.path))
    if name != record.name or not path.is_file():
        return _as_run(workspace, record, path.parent)
    return _against_file(workspace, record, path)


def _study_file(workspace: Workspace, recorded: Path) -> Path:
    """Where the file is now: a workspace is often moved or copied with the files beside it."""
    beside = workspace.home.parent / recorded.name
    if recorded.is_relative_to(beside.parent) or recorded in map(builtin_study, builtin_names()):
        return recorded
    return beside if beside.is_file() else recorded


def _against_file(workspace: Workspace, record: StudyRecord, path: Path) -> StudyView:
    from tracker.studies.signature import signature
    from tracker.studies.source import find_source
    from tracker.studies.study import load_study

    try:
        study = load_study(path)
        if study.name != record.name or signature(study) == record.signature:
            return _as_run(workspace, record, path.parent)
        # The database named this file, so run no code but that which the study was run with.
        if find_source(study.problem, study.folder).model_hash == record.model_hash:
            return _as_edited(workspace, record, study)
    except TrackerError as error:
        log.warning("Showing '%s' as it was last run, unchecked. %s", record.name, error)
        return _as_run(workspace, record, path.parent)
    raise TrackerError(
        f"The model of study '{record.name}' has changed since it was run, so its results are "
        f"stale. Run `tracker run {path}`, or name {record.name}@{record.id} for the old ones."
    )


def _as_run(workspace: Workspace, record: StudyRecord, folder: Path | None) -> StudyView:
    store = workspace.store
    cells = make_cells(study_cells(store, record), cell_runs(store, record), record.settings)
    return StudyView(workspace, record, cells, folder)


def _as_edited(workspace: Workspace, record: StudyRecord, study: Study) -> StudyView:
    """The cells that the files now define, with whichever of the study's runs still fit them."""
    from tracker.execution.cells import find_cells
    from tracker.studies.planning import plan

    planned = plan(study)
    settings = asdict(planned.specifications[0].settings)
    records = find_cells(workspace.store, planned)
    runs = list_runs(workspace.store, RunFilter(study_ids=[record.id]))
    cells = make_cells(records, (run for run in runs if run.role != "extra"), settings)
    if definition(records, study.seeds, settings) != stored_definition(workspace.store, record):
        log.warning("The study has changed since it was last run: `tracker run %s`.", study.path)
    record = replace(
        record, problem=study.problem, model_hash=planned.source.model_hash, settings=settings
    )
    return StudyView(workspace, record, cells, study.folder)
