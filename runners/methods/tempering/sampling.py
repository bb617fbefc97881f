"""From a reference density to an estimate that has passed its checks, or to a retry."""

import numpy as np

from runners.evidence.diagnostics import OF_THE_LADDER, largest_share
from runners.evidence.maximum import best_fits
from runners.methods.conclusion import posterior_sample
from runners.methods.tempering.state import Attempt, State, Steps
from runners.methods.tempering.warm_up import new_attempt, restart_smc
from runners.modes.audit import condense
from runners.modes.landscape import Coverage
from runners.modes.search import search_round
from runners.run import Run
from runners.tempering.assessment import Assessment, assess
from runners.tempering.parallel import Replicas, sample_piece, tune_ladder

_OF_THE_SIZE = {"precision", "replica_agreement"}  # The checks that more blocks can mend


def sample(run: Run, state: State, attempt: Attempt) -> Steps:
    """Blocks of draws, until they are enough or a check fails."""
    reference, findings = attempt.reference, state.findings
    if attempt.replicas is None:
        tuning = state.kernel, findings.peaks, state.effort, state.thinning
        attempt.replicas = tune_ladder(run, reference, *tuning)
        yield
    replicas, design = attempt.replicas, attempt.replicas.design
    while attempt.assessment is None:
        while len(replicas.pieces) < design.pieces:
            sample_piece(run, replicas, reference.mixture)
            condense(run.evaluator, reference.mixture, reference.log_z)
            yield
        attempt.assessment = assess(run, replicas, findings.folding)
        if run.sampling_calls_left >= replicas.block_calls and not worth_a_retry(
            run, state, attempt
        ):
            done = len(replicas.blocks)
            if done == design.blocks and attempt.assessment.failed & _OF_THE_SIZE:
                design.blocks = max(_blocks_needed(run, attempt.assessment, replicas), done + 1)
            if done < design.blocks:
                attempt.assessment = None
        yield


def last_searches(run: Run, state: State, attempt: Attempt) -> Steps:
    """Hold the best fits, and all else evaluated, against the estimate, and search afresh."""
    assessment, findings = attempt.assessment, state.findings
    assert assessment and attempt.replicas
    if attempt.fits is None:
        z, log_likelihood = posterior_sample(run, assessment)
        attempt.fits = best_fits(run.evaluator, z, log_likelihood, run.calls_left / 3)
        yield
    each = int((assessment.draws.rung == len(assessment.betas)).sum())
    draws, error = each * len(attempt.replicas.blocks), assessment.error
    coverage = Coverage(attempt.reference.mixture, assessment.log_z, draws, error)
    # The warm-up's last round counts as one of the two, if it was quiet by this error's measure.
    while not attempt.last_rounds or (
        attempt.last_rounds == 1 and findings.lately_added(2) > error >= findings.lately_added(1)
    ):
        search_round(run, findings, coverage, state.effort, run.calls_left / 2, attempt.fits.places)
        attempt.last_rounds += 1
        yield


def worth_a_retry(run: Run, state: State, attempt: Attempt) -> bool:
    assessment, replicas = attempt.assessment, attempt.replicas
    assert assessment and replicas
    affordable, planned = run.sampling_calls_left / replicas.block_calls, replicas.design.blocks
    if run.rushed or affordable < max(4, len(replicas.blocks)):
        return False
    faults = assessment.failed - _OF_THE_SIZE
    if 0 < planned - len(replicas.blocks) <= affordable:
        faults &= {"overlap", "swap_rate"}  # The others are judged on all the blocks.
    # A reference far worse than the design allowed for is cheaper to refit than to draw from.
    short = _blocks_needed(run, assessment, replicas) > 6 * planned
    missed = state.findings.lately_added(attempt.last_rounds) > assessment.error / 2
    return bool(faults or short or missed)


def retry(run: Run, state: State, attempt: Attempt) -> None:
    """Begin another attempt from this one's draws, with twice the effort."""
    assessment = attempt.assessment
    assert assessment
    state.effort *= 2
    if lagged := not assessment.failed.isdisjoint(OF_THE_LADDER):
        state.thinning *= 2
    if not (attempt.last_rounds and restart_smc(run, state)):
        start = attempt.reference.mixture
        state.attempt = new_attempt(run, state, assessment.betas, assessment.draws, start)
        # A reference that only needs a better fit is searched around once it has it.
        state.attempt.searched = not (attempt.last_rounds or lagged)


def _blocks_needed(run: Run, assessment: Assessment, replicas: Replicas) -> int:
    """With a margin, since the error is itself uncertain.

    A heavy draw is outweighed, not discarded: a retry whenever one came would bias ln Z low.
    """
    shortage = min(assessment.error / (0.7 * run.settings.precision), 1e3) ** 2
    if "replica_agreement" in assessment.failed:
        share = min(largest_share(assessment.estimates["normalisers"][-2]), 0.999)
        shortage = max(shortage, 2 * share / (1 - share))  # Which leaves it a third
    return int(np.ceil(len(replicas.blocks) * shortage))
