"""Future observations for a forecast."""

from pandas import DataFrame

from tracker.analysis.posterior import Posterior
from tracker.errors import TrackerError

CYCLE_YEARS = 11


def next_cycle(posterior: Posterior) -> DataFrame:
    present = posterior.data
    if present is None or "time" not in present:
        raise TrackerError("The next cycle needs a dataset with times. Use --design repeat.")
    last = present[present["time"].max() - present["time"] < CYCLE_YEARS - 1e-6]
    future = last.assign(time=last["time"] + CYCLE_YEARS).reset_index(drop=True)
    future.attrs = {"assumptions": f"The next {CYCLE_YEARS} years are as active as the last."}
    return future
