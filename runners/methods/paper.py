"""The fixed design of Cameron & Pettitt, §3.5: ten rungs, one walker each, no reference."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from runners.densities.folding import Folding
from runners.errors import ModelError
from runners.evaluator.validation import require_resolved_prior
from runners.evidence.draws import Draws
from runners.evidence.maximum import best_fits
from runners.methods.conclusion import conclude, posterior_sample
from runners.result import Result
from runners.run import Run, Status
from runners.tempering.assessment import assess
from runners.tempering.kernels import RandomWalk
from runners.tempering.parallel import Replicas
from runners.tempering.smc import draw_population
from runners.tempering.swaps import SwapStatistics
from runners.tempering.walkers import Walkers

BETAS = np.concatenate([[0], np.geomspace(1e-5, 0.5, 8), [1]])
BURN_IN, KEPT = 5000, 10_000
STRETCHES = 40  # Of the one chain. They stand in for replicas.


@dataclass
class State:
    ladder: Replicas


def begin(run: Run) -> State:
    particles = draw_population(run).particles
    if run.calls_left < len(BETAS) * (BURN_IN + KEPT):
        raise ModelError("The paper's design needs max_calls of 200,000 or more.")
    first = np.s_[0, : len(BETAS), None]
    walkers = Walkers(BETAS, particles.z[first], particles.log_likelihood[first])
    kernel = RandomWalk(np.ones(len(BETAS)))
    ladder = Replicas(walkers, kernel, SwapStatistics.of(walkers), kernel)
    ladder.advance(run, BURN_IN, adapt=True)
    ladder.statistics = SwapStatistics.of(walkers)
    return State(ladder)


def expected_calls(dimension: int) -> float:
    return len(BETAS) * (BURN_IN + KEPT)


def status(run: Run, state: State) -> Status:
    return Status("sample", expected_calls(run.evaluator.dimension))


def steps(run: Run, state: State) -> Generator[None, None, Result]:
    ladder = state.ladder
    run.evaluator.visited = None  # The design has no search to hold it against.
    while len(ladder.pieces) < STRETCHES:
        stretch = Draws.join([ladder.advance(run, 1) for _ in range(KEPT // STRETCHES)])
        ladder.pieces.append(replace(stretch, replica=np.full(len(stretch), len(ladder.pieces))))
        yield
    assessment = assess(run, ladder, Folding())
    z, log_likelihood = posterior_sample(run, assessment)
    require_resolved_prior(run.evaluator, z)
    return conclude(
        run, assessment, best_fits(run.evaluator, z, log_likelihood, run.calls_left), []
    )
