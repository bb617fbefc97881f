"""What added results, and our checks of them, mean for a cell. They never pool with its runs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from runners.evidence.diagnostics import MOST_ERRORS
from tracker.queries.cells import Cell
from tracker.queries.uncertain import Uncertain
from tracker.store.records import RunRecord

_UNSTATED = 0.1  # The error allowed to a value that states none: a good nested run's
_LEAST_ERROR = 1e-6  # For exact values


def with_added(cell: Cell, history: Sequence[RunRecord]) -> Cell:
    """Its value is that of its own runs; or else of our best check; or else another tool's."""
    finished = (run for run in history if run.status == "finished")
    added = [run for run in finished if run.foreign or (run.source_uid and run.current)]
    if not added:
        return cell
    cell = replace(cell, added=tuple(sorted(added, key=lambda run: (run.foreign, run.id))))
    valued = sorted((run for run in added if run.log_z is not None), key=_error)
    ours = [run for run in valued if run.trusted and not run.foreign]
    theirs = [run for run in valued if run.foreign]
    if not (cell.runs or ours):
        return _by_others(cell, theirs)
    cell = cell if cell.runs else _at(cell, ours[0])
    if not cell.trusted:
        return cell
    if objecting := [run for run in ours if disagrees(run, cell)]:
        return replace(cell, reason=_conflict(cell, objecting[0]))
    disputes = (
        f"{run.origin}'s ln Z for {cell.label}, in run {run.id}, disagrees with ours by "
        f"{(run.log_z or 0) - cell.log_z:+.2f}. Ours is the one used."
        for run in theirs
        if disagrees(run, cell)
    )
    return replace(cell, disputes=tuple(disputes))


def errors_apart(run: RunRecord, log_z: float | None, error: float | None) -> float:
    assert run.log_z is not None and log_z is not None
    errors = (_UNSTATED if e is None or math.isnan(e) else e for e in (run.log_z_error, error))
    return abs(run.log_z - log_z) / math.hypot(*errors, _LEAST_ERROR)


def disagrees(run: RunRecord, cell: Cell) -> bool:
    """One that has failed its check does too, even where its own error is large."""
    refuted = run.foreign and run.trusted is False
    return refuted or errors_apart(run, cell.log_z, cell.log_z_error) > MOST_ERRORS


def _by_others(cell: Cell, stated: list[RunRecord]) -> Cell:
    if not stated:
        run = next((run for run in cell.added if run.foreign), cell.added[0])
        advice = "; `tracker check` computes one" * bool(run.problem)
        return replace(cell, reason=f"run {run.id} states no ln Z{advice}")
    standing = [run for run in stated if run.trusted is not False]
    cell = _at(cell, (standing or stated)[0])
    if not standing:
        run = stated[0]
        return replace(cell, reason=f"run {run.id} failed its check; see `tracker show {run.id}`")
    objecting = [run for run in standing if disagrees(run, cell)]
    return replace(cell, reason=_conflict(cell, objecting[0])) if objecting else cell


def _at(cell: Cell, run: RunRecord) -> Cell:
    assert run.log_z is not None
    error = math.nan if run.log_z_error is None else run.log_z_error
    evidence = Uncertain(run.log_z, {(run.seed, run.id): error})
    return replace(cell, runs=(run,), evidence=evidence, reason="")


def _conflict(cell: Cell, run: RunRecord) -> str:
    first, second = sorted((cell.runs[0].id, run.id))
    return (
        f"runs {first} and {second} disagree; `tracker table --methods` shows both, "
        "and `tracker retract` takes out one that is known to be wrong"
    )


def _error(run: RunRecord) -> float:
    return math.inf if run.log_z_error is None else run.log_z_error
