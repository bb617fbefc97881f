"""The sampler's main loop."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from runners.conclusion import conclude, conclude_exactly
from runners.errors import UntrustedError
from runners.model import Model
from runners.priors.constraint import log_mass
from runners.result import Result
from runners.settings import Settings
from runners.target import Target
from runners.tempering import paper
from runners.tempering.annealing import anneal, begin
from runners.tempering.checkpoint import Checkpoint
from runners.tempering.judging import Verdict, judge
from runners.tempering.reference import refine, survey
from runners.tempering.run import Run
from runners.tempering.sampling import sample, settle
from runners.validation import validate

# Each stage does a bounded piece of work, and names the next:
# anneal… → survey → refine… → settle → sample… → judge, which may go back to survey or sample.
_STAGES: dict[str, Callable[[Run], str | Verdict]] = {
    stage.__name__: stage
    for stage in (anneal, survey, refine, settle, sample, judge, paper.burn_in, paper.walk)
}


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
            return conclude_exactly(model)
        run = checkpoint.resume(model, settings) if checkpoint else _start(model, settings, seed)
        while isinstance(outcome := _STAGES[run.state.stage](run), str):
            run.state.stage = outcome
            if time.monotonic() >= deadline:
                return Checkpoint.of(run)
        return conclude(run, outcome)


def _start(model: Model, settings: Settings, seed: int) -> Run:
    rng, target = np.random.default_rng(seed), Target.of(model)
    validate(target)
    mass = log_mass(model.prior, model.constraint, settings.precision / 4, rng)
    state = begin(target, settings, rng)
    state.log_prior_mass = list(mass)
    if settings.preset == "paper":
        state.stage = "burn_in"
    return Run(target, settings, rng, state)
