"""Parallel tempering: a ladder is tuned and frozen, and then makes the draws that count."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from runners.arrays import Array, log_power, log_sum_exp, resample
from runners.densities.fitting import fit_mixture
from runners.densities.mixture import Mixture, choose
from runners.evidence.convergence import bulk_effective_size
from runners.evidence.draws import REPLICAS, Draws
from runners.evidence.estimators import Replicated, by_replica
from runners.modes.peaks import Peak, cover
from runners.run import Run
from runners.tempering.kernels import Kernel
from runners.tempering.ladder import equal_rejection
from runners.tempering.reference import Reference, draw_reference, log_over_prior, with_reference
from runners.tempering.swaps import SwapStatistics, swap
from runners.tempering.walkers import Walkers, metropolis

_MOST_RUNGS = 100
_MOST_PROPOSALS = 64  # The components of a rung's mixture. The reference's own draws do the rest.
_PILOT_STEPS = 16
_KEPT_STATES = 32
_LARGEST_BLOCK = 200_000  # Reference draws. More go into further blocks, which bounds memory.
_LEAST_REFERENCE = 8000
_PIECE_CALLS = 20_000  # About this many lie between two chances of a checkpoint.


@dataclass
class Design:
    """The size of the final stage, which is fixed before it starts.

    A block has `pieces` pieces. In each, every replica keeps `kept` states of each rung,
    `thinning` steps apart, and makes `reference` draws from the reference density. The posterior's
    rung takes `extra` steps alone before each kept state: it alone needs to mix well.
    """

    blocks: int = 1
    pieces: int = 1
    kept: int = 4
    thinning: int = 1
    extra: int = 0
    reference: int = 0


@dataclass
class Replicas:
    """Independent copies of a ladder.

    Attributes:
        posterior_kernel: for the extra steps of the posterior's rung.
        pieces: the draws of the present block.
        blocks, traces: each finished block's estimates, and its posterior's z and ln L.
        heaviest: the largest ratios of posterior to reference among all the reference's draws.
    """

    walkers: Walkers
    kernel: Kernel
    statistics: SwapStatistics
    posterior_kernel: Kernel
    design: Design = field(default_factory=Design)
    pieces: list[Draws] = field(default_factory=list)
    blocks: list[dict[str, Replicated]] = field(default_factory=list)
    traces: list[Array] = field(default_factory=list)
    heaviest: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def block_calls(self) -> int:
        design, rungs = self.design, len(self.walkers.betas)
        steps = design.thinning * rungs + design.extra
        return design.pieces * REPLICAS * (design.kept * steps + design.reference)

    def advance(self, run: Run, steps: int, adapt: bool = False) -> Draws:
        """Move every walker and swap neighbours, `steps` times; give the state reached."""
        for _ in range(steps):
            accepted = metropolis(self.walkers, self.kernel, run.evaluator, run.rng)
            self.kernel = self.kernel.after(accepted, adapt)
            self.statistics.moved += accepted.mean(axis=1)
            swap(self.walkers, self.statistics, run.rng)
        return Draws.of_rungs(self.walkers.z, self.walkers.log_likelihood)


def tune_ladder(
    run: Run,
    reference: Reference,
    kernel: Kernel,
    peaks: Sequence[Peak],
    effort: int,
    thinning: int,
) -> Replicas:
    """Set up the ladder from all that is known, burn it in, and size the final stage.

    All rungs take `thinning` steps between kept states, and the posterior's at least 2 × `effort`.
    """
    draws, regression = reference.draws, reference.draws.regression(reference.betas)
    most = int(np.clip(run.sampling_calls_left / (REPLICAS * 3 * _PILOT_STEPS), 2, _MOST_RUNGS))
    betas = equal_rejection(draws.log_likelihood, -regression.log_pooled, most)
    mixtures, chosen = [reference.mixture.heaviest(_MOST_PROPOSALS)], []
    for beta in betas[::-1]:
        weights = regression.weights(beta, draws.log_likelihood)
        chosen.append(resample(weights, REPLICAS, run.rng))
        if beta == 0:
            mixtures.append(mixtures[-1])  # Never used: the prior is drawn directly.
        elif beta < 1:
            log_z = log_sum_exp(log_power(beta, draws.log_likelihood) - regression.log_pooled)
            fitted = fit_mixture(draws.z, weights, run.rng, mixtures[-1], rough=True)
            covered = cover(fitted, peaks, beta, float(log_z), run.rng)
            mixtures.append(covered.heaviest(_MOST_PROPOSALS))
    index = np.array(chosen[::-1])
    walkers = Walkers(betas, draws.z[index], draws.log_likelihood[index])
    kernel = kernel.fitted(Mixture.stack(mixtures[::-1]))
    replicas = Replicas(walkers, kernel, SwapStatistics.of(walkers), kernel)
    affordable = run.sampling_calls_left / (4 * REPLICAS * len(betas))
    steps = int(np.clip(affordable, 4, _PILOT_STEPS))
    pilot = Draws.join([replicas.advance(run, 1, adapt=True) for _ in range(steps)])
    replicas.posterior_kernel = replicas.kernel.fitted(reference.mixture)
    traces = reference.mixture.folding.fold(by_replica(pilot, pilot.z, len(betas) - 1))
    slowest = min(bulk_effective_size(traces[..., i]) for i in range(traces.shape[2]))
    steps = effort * max(2, round(traces[..., 0].size / slowest / 1.3))
    extra = max(steps - thinning, 0)
    replicas.design = design = _design(
        run, len(betas), thinning, extra, reference.inefficiencies[-1]
    )
    # Slow walkers need longer to forget the draws that they started from.
    if (
        steps > 2 or reference.inefficiencies[-1] > 1
    ) and run.sampling_calls_left > 2 * replicas.block_calls:
        each = design.pieces * design.reference // 4 + 1
        _piece(run, replicas, reference.mixture, _KEPT_STATES // 4, each)
    replicas.statistics = SwapStatistics.of(walkers)
    return replicas


def sample_piece(run: Run, replicas: Replicas, reference: Mixture) -> None:
    """With every adaptation frozen."""
    design = replicas.design
    replicas.pieces.append(_piece(run, replicas, reference, design.kept, design.reference))


def _piece(run: Run, replicas: Replicas, reference: Mixture, kept: int, each: int) -> Draws:
    """`kept` states of the ladder, and `each` draws from the reference, for every replica."""
    design, walkers, states = replicas.design, replicas.walkers, []
    independent = draw_reference(run, reference, len(walkers.betas), each)
    posterior = Walkers(walkers.betas[-1:], walkers.z[-1:], walkers.log_likelihood[-1:])  # Views
    for offers in np.array_split(np.arange(len(independent)).reshape(each, REPLICAS), kept):
        _choose_among(run, posterior, reference, independent, offers)
        for _ in range(design.extra):
            accepted = metropolis(posterior, replicas.posterior_kernel, run.evaluator, run.rng)
            replicas.posterior_kernel = replicas.posterior_kernel.after(accepted, adapt=False)
        states.append(replicas.advance(run, design.thinning))
    return Draws.join([with_reference(Draws.join(states), reference), independent])


def _choose_among(
    run: Run, posterior: Walkers, reference: Mixture, draws: Draws, offers: Array
) -> None:
    """Iterated sampling importance resampling (Andrieu et al. 2010), at no cost in calls.

    Each walker chooses between its place and its replica's `offers`, which index `draws`. So it
    reaches, and leaves, a peak that the reference proposes only once in thousands of draws.
    """
    own = posterior.log_likelihood - log_over_prior(posterior.z[0], reference)
    log_odds = np.vstack([own, draws.log_importance[offers]])
    chosen = choose(log_odds[None], (1, REPLICAS), run.rng)[0]
    moved = np.flatnonzero(chosen)
    taken = offers[chosen[moved] - 1, moved]
    posterior.z[0, moved], posterior.log_likelihood[0, moved] = (
        draws.z[taken],
        draws.log_likelihood[taken],
    )


def _design(run: Run, rungs: int, thinning: int, extra: int, inefficiency: float) -> Design:
    """Sized beforehand: stopping when the error first looks small would bias it low."""
    calls = run.sampling_calls_left
    # Go well past the goal where that costs less than the warm-up did.
    needed, ample = inefficiency / (run.settings.precision * np.array([0.7, 1 / 6])) ** 2
    reference = max(needed, min(ample, run.evaluator.calls), _LEAST_REFERENCE)
    blocks = int(np.ceil(reference / _LARGEST_BLOCK))
    step_calls, kept = rungs * REPLICAS, _KEPT_STATES
    thinning = int(np.clip(calls / (2 * kept * step_calls), 1, thinning))
    while kept > 4 and kept * step_calls > calls / 2:
        kept //= 2
    extra = int(np.clip(calls / (8 * kept * REPLICAS), 0, extra))
    tempered = kept * (thinning * step_calls + extra * REPLICAS)
    reference = max(min(reference / blocks, calls - tempered), 0)
    pieces = min(2 ** int(np.log2(1 + (tempered + reference) / _PIECE_CALLS)), kept)
    return Design(
        blocks,
        pieces,
        kept // pieces,
        thinning,
        extra,
        max(int(reference / (pieces * REPLICAS)), 1),
    )
