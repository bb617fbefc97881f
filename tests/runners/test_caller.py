"""Slow likelihoods, on a clock that only the likelihood moves."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from runners import Checkpoint, Model, ModelError, Settings, advance
from runners.evaluator.calls import evaluate

SETTINGS = {
    "frugal": Settings(preset="frugal"),
    "default": Settings(particles=200, precision=0.1),
}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, draws=0)
    clock.monotonic = clock.perf_counter = lambda: clock.now
    for module in ("runners.sampler", "runners.evaluator.caller"):
        monkeypatch.setattr(f"{module}.time", clock)
    return clock


def taking(seconds, clock):
    def log_likelihood(p):
        clock.now += seconds * len(p["x"])
        clock.draws += len(p["x"])
        # As with an adaptive solver, the last digits depend on the whole batch.
        return -50 * (p["x"] - 1) ** 2 * (1 + 1e-13 * len(p["x"]))

    return Model({"x": stats.norm()}, log_likelihood, observations=2000)


class Pretend:
    """Workers that take their tasks in this process."""

    def __init__(self, model, count, clock):
        self.model, self.count, self.clock, self.widest = model, count, clock, 0

    def map(self, tasks, lenient):
        self.widest, start = max(self.widest, len(tasks)), self.clock.now
        values = [evaluate(self.model, batches, lenient) for batches in tasks]
        return np.concatenate(values), self.clock.now - start


def same(result, other):
    return (result.estimates, result.likelihood_calls) == (other.estimates, other.likelihood_calls)


@pytest.mark.parametrize(("preset", "seconds"), [("frugal", 2.0), ("default", 0.01)])
def test_a_pause_comes_on_time_and_repeats_no_call(preset, seconds, clock):
    model, settings = taking(seconds, clock), SETTINGS[preset]
    whole = advance(model, settings, 1)
    clock.draws, paused, lengths = 0, None, []
    while True:
        start, paused = clock.now, advance(model, settings, 1, paused, seconds=25)
        lengths.append(clock.now - start)
        if not isinstance(paused, Checkpoint):
            break
        paused = Checkpoint.from_bytes(paused.to_bytes())
    assert len(lengths) > 8
    assert max(lengths) < 30
    assert same(paused, whole)
    assert clock.draws <= whole.likelihood_calls


@pytest.mark.parametrize("preset", ["frugal", "default"])
def test_no_number_of_workers_changes_a_result(preset, clock):
    model = taking(1.0, clock)
    alone = advance(model, SETTINGS[preset], 1)
    for count in (2, 7):
        workers = Pretend(model, count, clock)
        assert same(advance(model, SETTINGS[preset], 1, workers=workers), alone)
        assert workers.widest >= count


def test_a_cheap_likelihood_is_neither_spread_nor_journalled(clock):
    model = taking(1e-6, clock)
    workers = Pretend(model, 4, clock)
    paused = advance(model, SETTINGS["default"], 1, seconds=0.02, workers=workers)
    assert workers.widest == 0
    assert len(paused.journal.to_arrays()[0]) == 0


def test_a_fault_in_a_workers_call_is_the_same_error(clock):
    slow = taking(1.0, clock)
    model = replace(
        slow,
        log_likelihood=lambda p: (
            slow.log_likelihood(p) + np.where(abs(p["x"] - 1.1) < 0.03, np.nan, 0)
        ),
    )
    errors = []
    for workers in (None, Pretend(model, 3, clock)):
        with pytest.raises(ModelError, match="returned NaN") as raised:
            advance(model, SETTINGS["frugal"], 1, workers=workers)
        errors.append(str(raised.value))
    assert errors[0] == errors[1]
