"""The last stages: the ladder is tuned and frozen, and then makes the draws that count."""

import numpy as np

from runners.arrays import resample
from runners.evidence.convergence import bulk_effective_size
from runners.evidence.draws import Draws
from runners.evidence.estimators import by_replica
from runners.tempering.fitting import fit_mixture
from runners.tempering.ladder import equal_rejection
from runners.tempering.mixture import Mixture
from runners.tempering.moves import cycle
from runners.tempering.reference import draw_reference, with_reference
from runners.tempering.run import Run
from runners.tempering.state import REPLICAS, Design
from runners.tempering.swaps import Traffic, swap
from runners.tempering.walkers import Walkers

_MOST_RUNGS = 100
_PILOT_STEPS = 16
_KEPT_STATES = 32
_LARGEST_BLOCK = 200_000  # Reference draws. More go into further blocks, which bounds memory.
_LEAST_REFERENCE = 8000
_PIECE_CALLS = 20_000  # About this many lie between two chances of a checkpoint.


def settle(run: Run) -> str:
    """Set up the ladder from all that is known, burn it in, and size the final stage."""
    state = run.state
    draws, regression = run.pooled()
    most = int(np.clip(run.calls_left / (REPLICAS * 3 * _PILOT_STEPS), 2, _MOST_RUNGS))
    betas = equal_rejection(draws.log_likelihood, -regression.log_pooled, most)
    mixtures, chosen = [state.reference], []
    for beta in betas[::-1]:
        weights = regression.weights(beta, draws.log_likelihood)
        chosen.append(resample(weights, REPLICAS, run.rng))
        if beta == 0:
            mixtures.append(mixtures[-1])  # Never used: the prior is drawn directly.
        elif beta < 1:
            mixtures.append(fit_mixture(draws.z, weights, run.rng, mixtures[-1]))
    index = np.array(chosen[::-1])
    mixture = Mixture.stack(mixtures[::-1])
    sizes = np.full(len(betas), state.walkers.step_sizes[-1])
    state.walkers = Walkers(betas, draws.z[index], draws.log_likelihood[index], mixture, sizes)
    state.betas, state.traffic = betas, Traffic.of(state.walkers)
    thinning = int(
        np.clip(run.calls_left / (4 * REPLICAS * len(betas) * _PILOT_STEPS), 1, state.effort)
    )
    steps = int(np.clip(run.calls_left / (4 * REPLICAS * len(betas)), 4, _PILOT_STEPS))
    pilot = temper(run, steps, thinning, adapt=True)
    state.design = _design(run, pilot, thinning)
    # Slow walkers need longer to forget the pool that they were drawn from.
    burn_in = 8 * (state.design.thinning - 2)
    if burn_in > 0 and run.calls_left > 2 * state.design.block_calls(len(betas)):
        temper(run, 1, burn_in)
    state.draws, state.blocks, state.traffic = [], [], Traffic.of(state.walkers)
    return "sample"


def sample(run: Run) -> str:
    """Draw one piece of a block, with every adaptation frozen."""
    state, design = run.state, run.state.design
    tempered = with_reference(temper(run, design.kept, design.thinning), state.reference)
    state.draws.append(Draws.join([tempered, draw_reference(run, design.reference)]))
    return "sample" if len(state.draws) < design.pieces else "judge"


def temper(run: Run, kept: int, thinning: int, adapt: bool = False) -> Draws:
    """Parallel tempering: move every walker, swap neighbours, and keep every so many states."""
    walkers, traffic = run.state.walkers, run.state.traffic
    states = []
    for _ in range(kept):
        for _ in range(thinning):
            accepted = cycle(walkers, traffic.steps, run.target, run.rng, adapt)
            traffic.moved += accepted.mean(axis=1)
            swap(walkers, traffic, run.rng)
        states.append(Draws.of_rungs(walkers.z, walkers.log_likelihood))
    return Draws.join(states)


def _design(run: Run, pilot: Draws, pilot_thinning: int) -> Design:
    """Sized beforehand: stopping when the error first looks small would bias it low."""
    state, precision = run.state, run.settings.precision
    traces = by_replica(pilot, pilot.z, len(state.betas) - 1)
    slowest = min(bulk_effective_size(traces[..., i]) for i in range(traces.shape[2]))
    correlation_time = pilot_thinning * traces[..., 0].size / slowest
    thinning = max(2 * state.effort, round(correlation_time / 1.3))
    # Go well past the goal where that costs less than the warm-up did.
    needed, ample = state.inefficiencies[-1] / (precision * np.array([0.6, 1 / 6])) ** 2
    reference = max(needed, min(ample, run.target.calls), _LEAST_REFERENCE)
    blocks = int(np.ceil(reference / _LARGEST_BLOCK))

    step_calls, kept = len(state.betas) * REPLICAS, _KEPT_STATES
    thinning = int(np.clip(run.calls_left / (2 * kept * step_calls), 1, thinning))
    while kept > 4 and kept * step_calls > run.calls_left / 2:
        kept //= 2
    tempered = kept * thinning * step_calls
    reference = max(min(reference / blocks, run.calls_left - tempered), 0)
    pieces = min(2 ** int(np.log2(1 + (tempered + reference) / _PIECE_CALLS)), kept)
    return Design(
        blocks, pieces, kept // pieces, thinning, max(int(reference / (pieces * REPLICAS)), 1)
    )
