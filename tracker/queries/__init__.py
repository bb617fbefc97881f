"""Answers from stored runs. Nothing here formats, writes, plans, samples or imports MLflow."""

from tracker.queries.bayes_factors import Verdict, verdicts
from tracker.queries.cells import Cell
from tracker.queries.comparison import log_bayes_factor, require_comparable, require_trusted
from tracker.queries.table import EvidenceTable, evidence_table
from tracker.queries.view import StudyView

__all__ = [
    "Cell",
    "EvidenceTable",
    "StudyView",
    "Verdict",
    "evidence_table",
    "log_bayes_factor",
    "require_comparable",
    "require_trusted",
    "verdicts",
]
