"""One model's evidence, with nothing stored."""

import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import cloudpickle

from runners import Model, Result, Settings, advance
from runners.arrays import Parameters
from runners.evaluator.calls import evaluate
from runners.samples import Samples
from tracker import limits
from tracker.errors import TrackerError
from tracker.execution import checkpoints
from tracker.execution.dispatch import MOST_DEATHS, Dispatcher, Helpers, Outcome
from tracker.execution.estimates import describe_progress
from tracker.execution.messages import Died, Evaluated, SentModel, Wanted
from tracker.execution.pool import ProcessPool
from tracker.progress import say

_ALONE = "With jobs=1 it runs in this process."


def compute(
    model: Model, settings: Settings, seed: int, draws: Samples | None, jobs: int, progress: bool
) -> Result:
    """Workers start only once the likelihood has shown itself slow."""
    limits.require_jobs(jobs)
    token, start = uuid.uuid4().hex, time.perf_counter()
    with ExitStack() as stack:
        dispatcher, source = None, b""

        def ask(wanted: Wanted) -> Evaluated:
            nonlocal dispatcher, source
            if dispatcher is None:
                source = _pickled(model, wanted.tasks[0][:1])
                dispatcher = Dispatcher(stack.enter_context(closing(ProcessPool(jobs))))
                dispatcher.prepare(token, source)
            outcomes: list[Outcome] = []
            dispatcher.evaluate(token, source, wanted, outcomes.append)
            while not outcomes:
                dispatcher.attend(None)
            if isinstance(outcome := outcomes[0], Evaluated):
                return outcome
            if isinstance(outcome, Died):
                raise TrackerError(f"A worker died {MOST_DEATHS} times ({outcome.cause}). {_ALONE}")
            raise TrackerError(f"A worker cannot compute the model: {outcome.failure}. {_ALONE}")

        helpers, paused = Helpers(jobs, ask) if jobs > 1 else None, None
        seconds = checkpoints.interval() if progress else float("inf")
        while True:
            if isinstance(
                found := advance(model, settings, seed, paused, seconds, helpers, draws), Result
            ):
                return found
            assert found.status
            paused, spent = found, time.perf_counter() - start
            say(describe_progress(found.status, found.likelihood_calls, spent))


def _pickled(model: Model, batches: Sequence[Parameters]) -> bytes:
    """With its values for these batches, which each worker must get too."""
    values = evaluate(model, batches, lenient=True)
    try:
        return cloudpickle.dumps(SentModel(replace(model), batches, values))  # Less its caches
    except Exception as error:
        raise TrackerError(f"The model cannot be sent to workers: {error}. {_ALONE}") from error
