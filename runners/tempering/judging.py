"""After each block of the final stage: stop, sample more, or adapt again."""

from dataclasses import dataclass

import numpy as np

from runners.chain import Ladder
from runners.evidence import diagnostics as checks
from runners.evidence.draws import Draws
from runners.evidence.estimators import Replicated, by_replica, estimate
from runners.evidence.pareto import pareto_k
from runners.evidence.rlr import Regression
from runners.result import Diagnostic
from runners.tempering.reference import importance_ratios
from runners.tempering.run import Run
from runners.tempering.scouting import Scout


@dataclass(frozen=True)
class Verdict:
    """The estimates of all blocks together, with the draws and ladder of the last."""

    draws: Draws
    estimates: dict[str, Replicated]
    error: float
    diagnostics: list[Diagnostic]
    ladder: Ladder


def judge(run: Run) -> str | Verdict:
    """The next stage's name or, when the run is over, its verdict."""
    state, settings = run.state, run.settings
    draws, regression = run.pooled()
    state.blocks.append(estimate(state.betas, draws, regression))
    block_calls = state.design.block_calls(len(state.betas))
    affordable = run.calls_left >= block_calls
    planned = len(state.blocks) < state.design.blocks and affordable
    verdict = _assess(run, draws, regression)
    if settings.preset == "paper":
        return verdict
    verdict.diagnostics.append(_missed_peak(run, draws, regression.log_z, verdict.error))
    faults = {check.name for check in verdict.diagnostics if not check.passed} - {"precision"}
    # A heavy tail of weights hints at posterior beyond the reference: worth two more tries.
    tail = next(check.value for check in verdict.diagnostics if check.name == "pareto_k")
    doubt = tail > 0.65 and state.effort < 4
    if (faults or doubt) and not state.rushed and run.calls_left > 4 * block_calls:
        state.effort *= 2
        return "survey"
    if not planned:
        if verdict.error <= settings.precision or not affordable:
            return verdict
        shortage = (verdict.error / (0.7 * settings.precision)) ** 2
        if shortage > 6 and run.calls_left > 4 * block_calls:
            state.effort *= 2
            return "survey"
        state.design.blocks = int(np.ceil(len(state.blocks) * shortage))
    state.draws = []
    return "sample"


def _missed_peak(run: Run, draws: Draws, log_z: float, error: float) -> Diagnostic:
    """A draw on the flank of a narrow peak weighs little, but a climb from it finds the peak."""
    scout = Scout(run.target, run.state.reference, log_z, run.rng, run.calls_left // 2)
    posterior = run.rng.choice(draws.z[draws.rung == len(run.state.betas) - 1], 100)
    starts = np.concatenate([scout.neglected(draws), scout.switched(posterior)])
    share = scout.visit(
        starts, len(run.state.blocks) * int((draws.rung == len(run.state.betas)).sum())
    )
    words = (
        f"A narrow peak that the walkers pass by holds about {share:.2g} times the evidence "
        f"found. {checks.MORE}"
    )
    check = checks.at_most("missed_peak", share, max(error, 0.005), words)
    run.state.reference = scout.reference
    return check


def _assess(run: Run, draws: Draws, regression: Regression) -> Verdict:
    state, settings, traffic = run.state, run.settings, run.state.traffic
    estimates = {
        name: Replicated.mean([block[name] for block in state.blocks])
        for name in state.blocks[0]
        if all(name in block for block in state.blocks)
    }
    log_z = estimates["normalisers"][-2]
    error = float(np.hypot(log_z.error, state.log_prior_mass[1]))
    top = len(state.betas) - 1
    possible = np.isfinite(draws.log_likelihood)
    sums = np.bincount(
        draws.rung[possible], draws.log_likelihood[possible].clip(min=-1e300), top + 1
    )
    counts = np.bincount(draws.rung[possible], minlength=top + 1)
    ladder = Ladder(
        betas=state.betas,
        mean_log_likelihood=np.where(counts > 0, sums / counts.clip(min=1), np.nan)[: top + 1],
        acceptance=traffic.moved / traffic.steps,
        swap_rate=np.append(2 * traffic.swapped / traffic.steps, np.nan),
        overlap=np.append(regression.overlap(), np.nan),
    )
    z = by_replica(draws, draws.z, top)
    traces = dict(zip(run.target.model.prior.names, np.moveaxis(z, 2, 0), strict=True))
    weights = regression.weights(1.0, draws.log_likelihood)
    held = weights > 0
    divergence = weights[held] @ (draws.log_likelihood[held] - regression.log_z) / weights.sum()
    tail = pareto_k(importance_ratios(draws[draws.rung > top], regression.log_z))
    diagnostics = [
        checks.at_most(
            "precision",
            error,
            settings.precision,
            f"The run ended with an error of {error:.3g}, above the precision asked for. "
            "Raise max_calls or precision under [sampler].",
        ),
        *checks.cross_checks(log_z, estimates),
        checks.replica_agreement(log_z),
        *checks.mixing(traces | {"ln L": by_replica(draws, draws.log_likelihood, top)}, tail),
        *checks.ladder_checks(
            ladder.overlap[:-1], ladder.swap_rate[:-1], possible[draws.rung == 0].mean()
        ),
        checks.at_most(
            "warm_up_cut_short",
            state.rushed,
            0,
            "The budget ran low before the warm-up was over, so modes may be missing. "
            + checks.MORE,
        ),
        Diagnostic("pareto_k", min(tail, 10)),
        Diagnostic("round_trips", traffic.round_trips),
        Diagnostic("kl_divergence", float(divergence) + state.log_prior_mass[0]),
        Diagnostic("reference_share", float(weights @ regression.shares[-1] / weights.sum())),
        Diagnostic("attempts", float(np.log2(state.effort)) + 1),
    ]
    return Verdict(draws, estimates, error, diagnostics, ladder)
