"""What a reader must be told beside the numbers."""

from collections.abc import Iterable, Sequence

from tracker.queries.cells import Cell
from tracker.queries.comparison import describe_power
from tracker.queries.provenance import KEPT, RERUN, added_notes, shallowness_notes

SIMULATED = "The data are simulated."
SAME_VALUES = (
    "This assumes that both models explain the same values: give each Model `observed` to have "
    "that checked."
)
MOST_NAMED = 6


def table_notes(cells: Sequence[Cell], groups: Sequence[Sequence[Cell]]) -> list[str]:
    several = len({cell.dataset for cell in cells}) > 1
    absent: dict[str, list[str]] = {}
    notes, outdated, kept = [], [], []
    for cell in cells:
        name = f"{cell.label}@{cell.dataset}" if several else cell.label
        if cell.outdated:
            outdated.append(name)
        if cell.kept:
            kept.append(name)
        if not cell.runs:
            absent.setdefault(cell.reason, []).append(name)
        elif not cell.trusted:
            notes.append(f"{name} is untrusted: {cell.reason}.")
        elif cell.remark:
            notes.append(f"{name} {cell.remark}.")
    notes += [f"No result ({reason}): {listing(names)}." for reason, names in absent.items()]
    if absent and cells[0].configuration.problem:
        notes.append("`tracker run` computes what is missing; `tracker runs` lists the history.")
    if outdated:
        some = any(cell.runs and not cell.outdated for cell in cells)
        notes.append(f"Outdated: {listing(outdated)}. {RERUN}" if some else RERUN)
    if kept:
        notes.append(f"Kept: {listing(kept)}. {KEPT}")
    notes += added_notes(cells) + shallowness_notes(run for cell in cells for run in cell.runs)
    if len(groups) > 1:
        notes.append(
            "Evidences compare only within a group: the same observed values, unit and power."
        )
    simulated = dict.fromkeys(cell.dataset for cell in cells if cell.simulated)
    if simulated:
        notes.append(f"Simulated data: {listing(simulated)}." if several else SIMULATED)
    return notes


def power_caveat(power: float) -> str:
    return (
        f"Both likelihoods are raised to the power {describe_power(power)}: this is a tempered "
        "Bayes factor, not the odds that the data give."
    )


def listing(names: Iterable[str]) -> str:
    names = list(names)
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
