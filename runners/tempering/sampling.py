"""The last stages: the ladder is tuned and frozen, and then makes the draws that count."""

import numpy as np

from runners.arrays import resample
from runners.evidence.convergence import bulk_effective_size
from runners.evidence.draws import Draws
from runners.evidence.estimators import by_replica
from runners.tempering import moves
from runners.tempering.fitting import fit_mixture
from runners.tempering.ladder import equal_rejection
from runners.tempering.mixture import Mixture
from runners.tempering.reference import draw_reference, with_reference
from runners.tempering.run import Run
from runners.tempering.state import REPLICAS, Design
from runners.tempering.swaps import Traffic, swap
from runners.tempering.walkers import Walkers, step, tune

_MOST_RUNGS = 100
_PILOT_STEPS = 16
_KEPT_STATES = 32
_LARGEST_BLOCK = 200_000  # Reference draws. More go into further blocks, which bounds memory.
_LARGEST_PIECE = 20_000  # Calls between two chances of a checkpoint, unless that takes > 32.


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
    steps = int(np.clip(run.calls_left / (3 * REPLICAS * len(betas)), 4, _PILOT_STEPS))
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
            move = moves.CYCLE[traffic.steps % len(moves.CYCLE)]
            accepted = step(walkers, move, run.target, run.rng)
            if adapt and move is moves.local:
                tune(walkers, accepted)
                walkers.step_sizes = walkers.step_sizes.clip(max=1)
            traffic.moved += accepted.mean(axis=1)
            swap(walkers, traffic, run.rng)
        states.append(Draws.of_rungs(walkers.z, walkers.log_likelihood))
    return Draws.join(states)


def _design(run: Run, pilot: Draws, pilot_thinning: int) -> Design:
    """Sized beforehand: stopping when the error first looks small would bias it low."""
    state, precision, rungs = run.state, run.settings.precision, len(run.state.betas)
    traces = by_replica(pilot, pilot.z, rungs - 1)
    slowest = min(bulk_effective_size(traces[..., i]) for i in range(traces.shape[2]))
    time = pilot_thinning * traces[..., 0].size / slowest
    thinning = max(2 * state.effort, round(time / 1.3))
    variance = state.inefficiencies[-1]
    # Go well past the goal where that costs less than the warm-up did.
    reference = max(
        variance / (0.6 * precision) ** 2,
        min(variance / (precision / 6) ** 2, run.target.calls),
        8000,
    )
    blocks = int(np.ceil(reference / _LARGEST_BLOCK))
    tempered = _KEPT_STATES * thinning * rungs * REPLICAS
    scale = min(run.calls_left / (tempered + reference / blocks), 1)
    thinning, kept = (max(int(thinning * scale), 1), _KEPT_STATES)
    while kept > 4 and kept * thinning * rungs * REPLICAS > tempered * scale:
        kept //= 2
    pieces = min(2 ** int(np.log2(1 + (tempered + reference / blocks) / _LARGEST_PIECE)), kept)
    each = max(int(scale * reference / (blocks * pieces * REPLICAS)), 1)
    return Design(blocks, pieces, kept // pieces, thinning, each)
