"""A hypothesis's evidence when the error model is unknown too."""

from collections.abc import Sequence
from dataclasses import replace

from tracker.queries.cells import Cell
from tracker.queries.comparison import require_comparable
from tracker.queries.uncertain import log_mean


def averaged(cells: Sequence[Cell]) -> Cell:
    """One hypothesis under equally probable error models. It is trusted if they all are."""
    first = cells[0]
    for cell in cells:
        require_comparable(first, cell)
    faults = [f"{cell.label}: {cell.reason}" for cell in cells if not cell.trusted]
    suffix = f"//{first.prior_name}" if first.label.count("/") == 2 else ""
    return replace(
        first,
        error_model="+".join(cell.error_model for cell in cells),
        label=first.hypothesis + suffix,
        runs=tuple(run for cell in cells for run in cell.runs),
        evidence=log_mean([cell.evidence for cell in cells]),
        kept=any(cell.kept for cell in cells),
        disputes=tuple(each for cell in cells for each in cell.disputes),
        reason=faults[0] if faults else "",
        remark=f"is averaged over {', '.join(cell.error_model for cell in cells)}"
        * (len(cells) > 1),
    )


def average_rows(group: Sequence[Cell], hypotheses: Sequence[str]) -> list[Cell]:
    """Each hypothesis and prior of a comparable group, averaged over the group's error models."""
    error_models = dict.fromkeys(cell.error_model for cell in group)
    rows = []
    for prior_name in dict.fromkeys(cell.prior_name for cell in group):
        for hypothesis in hypotheses:
            if cells := [
                c for c in group if (c.hypothesis, c.prior_name) == (hypothesis, prior_name)
            ]:
                row = averaged(cells)
                # Averages over different error models would differ for that reason alone.
                if lacking := error_models.keys() - {cell.error_model for cell in cells}:
                    row = replace(row, reason=f"it lacks {', '.join(sorted(lacking))}")
                rows.append(row)
    return rows


def average_notes(groups: Sequence[Sequence[Cell]]) -> list[str]:
    rows = [row for group in groups for row in group]
    over = dict.fromkeys(row.error_model.replace("+", ", ") for row in rows if row.trusted)
    return [
        *(f"Z is averaged, with equal weights, over {names}." for names in over if names),
        *(f"The average for {row.label} is untrusted: {row.reason}." for row in rows if row.reason),
    ]
