"""The approximations that a table can set beside ln Z."""

import math
from collections.abc import Sequence

import pandas as pd

from tracker.errors import unknown
from tracker.queries.cells import Cell
from tracker.queries.view import StudyView
from tracker.store.details import details_of
from tracker.store.records import RunDetails

CRITERIA = {
    "likelihood": ("max_log_likelihood", "parameters"),
    "aic": ("aic",),
    "aicc": ("aicc",),
    "bic": ("bic",),
    "laplace": ("laplace", "log_occam_factor", "laplace_note"),
}


def best_fits(view: StudyView, cells: Sequence[Cell]) -> list[RunDetails]:
    """For each cell, the details of the run that found the highest maximum of the likelihood."""
    details = details_of(view.workspace.store, [run.id for cell in cells for run in cell.runs])
    return [
        max(
            (details[run.id] for run in cell.runs),
            key=lambda found: found.criteria.get("max_log_likelihood", -math.inf),
        )
        for cell in cells
    ]


def criteria_columns(
    view: StudyView, cells: Sequence[Cell], criteria: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The columns for each name in `criteria`, and notes on how to read them."""
    columns: list[str] = []
    for name in (part.strip().lower() for text in criteria for part in text.split(",")):
        if name != "all" and name not in CRITERIA:
            raise unknown("criterion", name, [*CRITERIA, "all"])
        columns += [c for key in CRITERIA if name in (key, "all") for c in CRITERIA[key]]
    rows = []
    failures: dict[str, list[str]] = {}
    for cell, found in zip(cells, best_fits(view, cells), strict=True):
        laplace = found.estimates.get("laplace")
        note = laplace.note if laplace else ""
        rows.append(found.criteria | {"laplace": laplace and laplace.log_z, "laplace_note": note})
        if note:
            where = f"@{cell.dataset}" if len(view.datasets) > 1 else ""
            failures.setdefault(note, []).append(cell.label + where)
    notes = []
    if {"aic", "aicc", "bic"} & set(columns):
        notes.append("Information criteria are on the scale of −2 ln L: lower is better.")
    if "laplace" in columns:
        notes += [f"Laplace, for {', '.join(labels)}: {note}" for note, labels in failures.items()]
    return pd.DataFrame(rows, columns=list(dict.fromkeys(columns))), notes
