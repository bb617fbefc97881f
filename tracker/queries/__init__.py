"""Answers from stored runs. Nothing here samples, or imports MLflow."""

from tracker.queries.annotations import note_run, restore_run, retract_run, tag_run
from tracker.queries.cells import Cell
from tracker.queries.comparison import log_bayes_factor, require_comparable, require_trusted
from tracker.queries.history import list_runs
from tracker.queries.inspection import describe_run, diff_runs
from tracker.queries.table import evidence_table
from tracker.queries.verdicts import fit_ratio, verdict
from tracker.queries.view import StudyView

__all__ = [
    "Cell",
    "StudyView",
    "describe_run",
    "diff_runs",
    "evidence_table",
    "fit_ratio",
    "list_runs",
    "log_bayes_factor",
    "note_run",
    "require_comparable",
    "require_trusted",
    "restore_run",
    "retract_run",
    "tag_run",
    "verdict",
]
