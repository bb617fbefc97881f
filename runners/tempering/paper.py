"""The fixed design of Cameron & Pettitt, §3.5: ten rungs, one walker each, no reference."""

from dataclasses import replace

import numpy as np

from runners.errors import ModelError
from runners.evidence.draws import Draws
from runners.tempering.moves import random_walk
from runners.tempering.run import Run
from runners.tempering.state import Design
from runners.tempering.swaps import Traffic, swap
from runners.tempering.walkers import step, tune

BETAS = np.concatenate([[0], np.geomspace(1e-5, 0.5, 8), [1]])
BURN_IN, KEPT = 5000, 10_000
BLOCKS = 40  # Stretches of the one chain stand in for replicas.
_STRETCH = KEPT // BLOCKS


def burn_in(run: Run) -> str:
    state = run.state
    if run.calls_left < len(BETAS) * (BURN_IN + KEPT):
        raise ModelError("The paper's design needs max_calls of 200,000 or more.")
    start = state.walkers
    z, log_likelihood = start.z[0, : len(BETAS), None], start.log_likelihood[0, : len(BETAS), None]
    walkers = replace(
        start, betas=BETAS, z=z, log_likelihood=log_likelihood, step_sizes=np.ones(len(BETAS))
    )
    traffic = Traffic.of(walkers)
    for count in range(BURN_IN):
        accepted = step(walkers, random_walk, run.target, run.rng)
        tune(walkers, accepted, goal=0.4, gain=1 / np.sqrt(10 + count), largest=2.5)
        swap(walkers, traffic, run.rng)
    state.betas, state.walkers, state.traffic = BETAS, walkers, Traffic.of(walkers)
    state.draws, state.design = [], Design(pieces=BLOCKS)
    return "walk"


def walk(run: Run) -> str:
    state = run.state
    states = []
    for _ in range(_STRETCH):
        state.traffic.moved += step(state.walkers, random_walk, run.target, run.rng)[:, 0]
        swap(state.walkers, state.traffic, run.rng)
        states.append(Draws.of_rungs(state.walkers.z, state.walkers.log_likelihood))
    stretch = Draws.join(states)
    state.draws.append(replace(stretch, replica=np.full(len(stretch), len(state.draws))))
    return "walk" if len(state.draws) < BLOCKS else "judge"
