"""What needs only the history."""

from pathlib import Path
from typing import Any

from tracker import queries
from tracker.errors import TrackerError
from tracker.identity.opening import open_study
from tracker.queries.bayes_factors import FitRatio, Refusal, fit_ratios
from tracker.queries.methods import MethodTable, method_table

_SELECTING = ("dataset", "prior")

Study = str | Path | queries.StudyView
"""A study file, a built-in or stored study's name, or what a problem's own figure is given."""


def view_of(study: Study, model_file: Path | None = None) -> queries.StudyView:
    if isinstance(study, queries.StudyView):
        return study
    return open_study(study, model_file=model_file)


def table(study: Study, model_file: Path | None = None, **options: Any) -> queries.EvidenceTable:
    return queries.evidence_table(view_of(study, model_file), **options)


def methods(study: Study, model_file: Path | None = None, **options: Any) -> MethodTable:
    if extra := [name for name, value in options.items() if value and name not in _SELECTING]:
        raise TrackerError(f"The table of methods has no {extra[0]}. Ask for one or other.")
    return method_table(view_of(study, model_file), **{k: options.get(k) for k in _SELECTING})


def verdict(study: Study, a: str, b: str, **options: Any) -> list[queries.Verdict | Refusal]:
    return queries.verdicts(view_of(study), a, b, **options)


def fit_ratio(study: Study, a: str, b: str, dataset: str | None = None) -> list[FitRatio]:
    return fit_ratios(view_of(study), a, b, dataset=dataset)
