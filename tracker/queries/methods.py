"""Every method's ln Z for each cell, side by side."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tracker.errors import TrackerError
from tracker.queries.added import disagrees
from tracker.queries.cells import Cell
from tracker.queries.comparison import comparable_groups
from tracker.queries.remarks import table_notes
from tracker.queries.view import StudyView
from tracker.store.records import RunRecord


@dataclass(frozen=True, eq=False)
class MethodTable:
    """`difference` is a row's ln Z less the one that the evidence table uses for its cell."""

    rows: pd.DataFrame
    notes: list[str]


def method_table(
    view: StudyView, *, dataset: str | None = None, prior: str | None = None
) -> MethodTable:
    cells, rows = view.where(dataset=dataset, prior_name=prior), []
    for cell in cells:
        if cell.runs and cell.runs[0] not in cell.added:
            own = {"log_z": cell.log_z, "log_z_error": cell.log_z_error, "trusted": cell.trusted}
            ids = [run.id for run in cell.runs]
            rows.append(_row(cell, cell.runs[0]) | own | {"runs": ids})
        rows += [_row(cell, run) for run in cell.added]
    notes = table_notes(cells, comparable_groups(cell for cell in cells if cell.runs))
    if not rows:
        raise TrackerError(" ".join((f"Study '{view.record.name}' has no results.", *notes)))
    return MethodTable(pd.DataFrame(rows).astype({"log_z": float, "log_z_error": float}), notes)


def _row(cell: Cell, run: RunRecord) -> dict[str, Any]:
    compared = cell.runs and run not in cell.runs and run.log_z is not None
    return {
        "dataset": cell.dataset,
        "hypothesis": cell.hypothesis,
        "error_model": cell.error_model,
        "prior": cell.prior_name,
        **{name: getattr(run, name) for name in ("origin", "method", "log_z", "log_z_error")},
        "trusted": run.trusted,
        "difference": (run.log_z or 0) - cell.log_z if compared else math.nan,
        "disagrees": bool(compared and disagrees(run, cell)),
        "runs": [run.id],
    }
