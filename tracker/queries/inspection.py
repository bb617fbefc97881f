"""One run in full, and how two compare."""

import math
from dataclasses import dataclass

from runners.fingerprint import Observed
from tracker.store.configurations import get_configuration
from tracker.store.database import Store
from tracker.store.details import run_details
from tracker.store.records import RunDetails, RunRecord
from tracker.store.runs import get_run


@dataclass(frozen=True)
class WholeRun:
    run: RunRecord
    details: RunDetails


@dataclass(frozen=True)
class RunComparison:
    """`gap` is the first ln Z less the second, with its error. `obstacle` may say why not."""

    first: WholeRun
    second: WholeRun
    gap: tuple[float, float] | None = None
    obstacle: str = ""


def whole_run(store: Store, reference: int | str) -> WholeRun:
    run = get_run(store, reference)
    return WholeRun(run, run_details(store, run.id))


def compare_runs(store: Store, a: int | str, b: int | str) -> RunComparison:
    pair = whole_run(store, a), whole_run(store, b)
    one, other = (each.run for each in pair)
    if one.log_z is None or other.log_z is None:
        return RunComparison(*pair)
    first, second = (get_configuration(store, r.configuration_id).observed for r in (one, other))
    if not (first and second):
        return RunComparison(*pair, obstacle="Their evidences are not known to be comparable.")
    if difference := Observed.from_json(first).difference(Observed.from_json(second)):
        obstacle = f"Their evidences are not comparable: {difference.rstrip('.')}."
        return RunComparison(*pair, obstacle=obstacle)
    if not (one.trusted and other.trusted):
        return RunComparison(*pair, obstacle="An untrusted or unchecked ln Z cannot be compared.")
    error = math.hypot(one.log_z_error or 0, other.log_z_error or 0)
    return RunComparison(*pair, gap=(one.log_z - other.log_z, error))
