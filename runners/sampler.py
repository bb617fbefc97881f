"""Running a method on a model, to its end or to a checkpoint."""

import time
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from runners.checkpoint import Checkpoint
from runners.errors import UntrustedError
from runners.evaluator import Evaluator
from runners.evaluator.journal import Journal
from runners.evaluator.validation import validate
from runners.methods import paper, tempering
from runners.methods.exact import exact
from runners.model import Model
from runners.priors.constraint import log_mass
from runners.result import Result
from runners.run import Run
from runners.settings import Settings

_METHODS: dict[str, ModuleType] = {"default": tempering, "paper": paper}


def estimate_evidence(
    model: Model, *, seed: int = 1, allow_untrusted: bool = False, **settings: Any
) -> Result:
    """ln Z of a model, with no tracking. `settings` are those of `Settings`.

    Raises:
        UntrustedError: if a diagnostic fails, unless `allow_untrusted`.
    """
    result = advance(model, Settings(**settings), seed)
    assert isinstance(result, Result)
    if not (result.trusted or allow_untrusted):
        reasons = [f"- {d.explanation}" for d in result.diagnostics if not d.passed]
        hint = "Pass allow_untrusted=True to look at the result all the same."
        raise UntrustedError("\n".join(["This ln Z cannot be trusted.", *reasons, hint]))
    return result


def advance(
    model: Model,
    settings: Settings,
    seed: int,
    checkpoint: Checkpoint | None = None,
    seconds: float = np.inf,
) -> Result | Checkpoint:
    """Run to the end or, after `seconds`, to a checkpoint. Pauses do not change the result."""
    deadline = time.monotonic() + seconds
    # The matrices are small, and the order of a threaded sum would depend on the machine.
    with threadpool_limits(1):
        if not model.prior.dimension:
            return exact(model)
        method = _METHODS[settings.preset]
        if checkpoint:
            run, state = checkpoint.resume(model, settings)
        else:
            state = method.begin(run := _start(model, settings, seed))
        steps = method.steps(run, state)
        try:
            while next(steps) or time.monotonic() < deadline:
                pass
        except StopIteration as finished:
            return finished.value
        return Checkpoint.of(run, state)


def _start(model: Model, settings: Settings, seed: int) -> Run:
    rng, evaluator = np.random.default_rng(seed), Evaluator.of(model, Journal())
    points, log_likelihood = validate(evaluator)
    evaluator.record(points, log_likelihood)
    mass = log_mass(model.prior, model.constraint, settings.precision / 4, rng)
    return Run(evaluator, settings, rng, list(mass))
