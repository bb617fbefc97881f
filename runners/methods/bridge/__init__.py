"""The method for a chain that exists: fit a reference to it, search for modes, and bridge."""

from collections.abc import Generator

from runners.methods.bridge.conclusion import conclude
from runners.methods.bridge.sampling import (
    assess,
    first_size,
    more_draws,
    refit,
    sample,
    worth_a_refit,
)
from runners.methods.bridge.search import begin, last_search, search
from runners.methods.bridge.state import State
from runners.result import Result
from runners.run import Run, Status

__all__ = ["begin", "status", "steps"]


def steps(run: Run, state: State) -> Generator[None, None, Result]:
    """Every stage skips what `state` shows to be done, so this resumes wherever it was paused."""
    while True:
        if not state.searched:
            search(run, state)
        elif state.drawn is None:
            sample(run, state, first_size(run, state))
        elif worth_a_refit(run, state, found := assess(run, state)):
            refit(run, state)
        elif (size := min(more_draws(run, state, found), run.sampling_calls_left)) > 0:
            sample(run, state, size)
        elif _unfinished(run, state, found.error):
            last_search(run, state, found.error)
        else:
            return conclude(run, state, found)
        yield


def status(run: Run, state: State) -> Status:
    stage = "sample" if state.searched else "search for modes"
    calls = run.evaluator.calls * (1.5 if state.searched else 2.5)
    return Status(stage, calls, state.log_z - run.log_prior_mass[0])


def _unfinished(run: Run, state: State, error: float) -> bool:
    """A deep search ends with two rounds that together add less than the error."""
    again = state.last_rounds == 1 and not run.settings.method.frugal
    return not state.last_rounds or (again and state.findings.lately_added(2) > error)
