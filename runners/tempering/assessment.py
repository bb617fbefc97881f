"""The estimate that the replicas' draws give, and the checks on it."""

import math
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.densities.folding import Folding
from runners.evidence import diagnostics as checks
from runners.evidence.draws import Draws
from runners.evidence.estimators import Replicated, by_replica, estimate
from runners.evidence.pareto import UNRELIABLE, pareto_k
from runners.evidence.rlr import Regression
from runners.result import Diagnostic
from runners.run import Run
from runners.samples import Ladder
from runners.tempering.parallel import Replicas
from runners.tempering.reference import THIN, importance_ratios

_MOST_TRACES = 15  # Blocks before the present one, to bound memory
_SLUGGISH = 0.15  # A share of moves accepted. Rungs that their mixtures fit accept over a third.
HEAVIEST = 10  # Draws. The least of them is known to a third.
_UNSEEN = 1.5  # E-folds of the ratio. On generated problems, this is how far such tails run on.
_ENDS = np.array([0.0, 1.0])


@dataclass(frozen=True)
class Assessment:
    """The estimates of all blocks together, and the last block's `draws` from the rungs `betas`."""

    betas: Array
    draws: Draws
    estimates: dict[str, Replicated]
    error: float
    diagnostics: list[Diagnostic]
    ladder: Ladder

    @property
    def failed(self) -> set[str]:
        return checks.failed(self.diagnostics)

    @property
    def log_z(self) -> float:
        """Before a constrained prior is normalised."""
        return float(self.estimates["normalisers"].value[-2])


def assess(run: Run, replicas: Replicas, folding: Folding) -> Assessment:
    """Close the present block.

    A ladder that disagrees with the reference may just lag, as at a phase transition. It does if
    it falls short, since importance sampling is very unlikely to overshoot. It does too if it
    overshoots and some rung hardly moves: any evidence that it has met has been visited, for the
    audit to find. Its inner rungs are then left out, and RLR over the rest is bridge sampling.
    """
    betas, draws = replicas.walkers.betas, Draws.join(replicas.pieces)
    regression, ends = draws.regression(betas), draws.ends(len(betas))
    block, ladder = estimate(betas, draws, regression), _ladder(replicas, draws, regression)
    if "importance" in block:
        bridge = ends.regression(_ENDS)
        block["bridge"] = Replicated(
            bridge.log_normalisers, bridge.influence(ends.rung, ends.replica)
        )
    replicas.blocks.append(block)
    replicas.pieces = []
    estimates = {
        name: Replicated.mean([each[name] for each in replicas.blocks])
        for name in block
        if all(name in each for each in replicas.blocks)
    }
    bridged, stones, lags = estimates.pop("bridge", None), estimates.get("stepping_stone"), False
    if bridged and stones:
        errors = checks.errors_above(bridged[-2], stones)
        excused = errors < 0 or ladder.acceptance.min() < _SLUGGISH
        lags = bool(abs(errors) > checks.MOST_ERRORS and excused)
    if bridged and lags:
        betas, draws, regression, estimates["normalisers"] = _ENDS, ends, bridge, bridged
    log_z, top = estimates["normalisers"][-2], len(betas) - 1
    # Unfolded, a walker that never moved would seem to mix, by hopping between copies.
    posterior = draws[by_replica(draws, np.arange(len(draws)), top)]
    trace = np.dstack([folding.fold(posterior.z), posterior.log_likelihood])
    replicas.traces = [*replicas.traces[-_MOST_TRACES:], trace]
    names = [*run.evaluator.model.prior.labels, "ln L"]
    traces = dict(zip(names, np.moveaxis(np.hstack(replicas.traces), 2, 0), strict=True))
    weights = regression.weights(1.0, draws.log_likelihood)
    held = weights > 0
    divergence = weights[held] @ (draws.log_likelihood[held] - regression.log_z) / weights.sum()
    ratios = importance_ratios(draws[draws.rung > top], regression.log_z)
    replicas.heaviest = np.sort(np.append(replicas.heaviest, ratios))[-HEAVIEST:]
    unseen = unseen_tail(replicas.heaviest, len(ratios) * len(replicas.blocks))
    error = math.hypot(log_z.error, run.log_prior_mass[1], unseen)
    # No tail matters while the largest weight would move ln Z by a fraction of its error.
    tail = pareto_k(ratios)
    heavy_tailed = bool(tail > UNRELIABLE and ratios.max() > len(ratios) * log_z.error / 2)
    support = np.isfinite(draws.log_likelihood[draws.rung == 0]).mean()
    diagnostics = [
        checks.precision(error, run.settings.precision),
        *checks.cross_checks(log_z, estimates, lags),
        checks.replica_agreement(log_z),
        *checks.mixing(traces, heavy_tailed),
        *checks.ladder_checks(ladder.overlap[:-1], ladder.swap_rate[:-1], support),
        Diagnostic("pareto_k", min(tail, 10)),
        Diagnostic("unseen_tail", unseen),
        Diagnostic("round_trips", replicas.statistics.round_trips),
        Diagnostic("rungs_used", len(betas)),
        Diagnostic("kl_divergence", float(divergence) + run.log_prior_mass[0]),
        Diagnostic("reference_share", float(weights @ regression.shares[-1] / weights.sum())),
    ]
    return Assessment(betas, draws, estimates, error, diagnostics, ladder)


def unseen_tail(heaviest: Array, count: int) -> float:
    """The share of Z, at ratios too high to have been drawn, that the error must allow for.

    Down a thin ridge, each e-fold of the ratio holds about the same share. The `heaviest` ratios
    of `count` draws, in rising order, measure that share, which their scatter cannot show.
    """
    if len(heaviest) < HEAVIEST:
        return 0.0
    return float(_UNSEEN * max(heaviest[0] - THIN, 0) * HEAVIEST / count)


def _ladder(replicas: Replicas, draws: Draws, regression: Regression) -> Ladder:
    betas, statistics = replicas.walkers.betas, replicas.statistics
    possible = draws[np.isfinite(draws.log_likelihood) & (draws.rung < len(betas))]
    sums = np.bincount(possible.rung, possible.log_likelihood.clip(min=-1e300), len(betas))
    counts = np.bincount(possible.rung, minlength=len(betas))
    return Ladder(
        betas=betas,
        mean_log_likelihood=np.where(counts > 0, sums / counts.clip(min=1), np.nan),
        acceptance=statistics.moved / statistics.steps,
        swap_rate=np.append(2 * statistics.swapped / statistics.steps, np.nan),
        overlap=np.append(regression.overlap(), np.nan),
    )
