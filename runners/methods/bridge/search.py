"""The first reference, and the searches for what both it and the given draws have missed."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, effective_size, resample
from runners.densities.fitting import denoised, fit_afresh, with_trend
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.evaluator.validation import require_resolved_prior
from runners.methods.bridge.given import split
from runners.methods.bridge.state import Held, State
from runners.methods.frugal import search as shallow
from runners.modes.audit import audit
from runners.modes.landscape import Coverage, SearchState
from runners.modes.maxima import optimise_starts
from runners.modes.peaks import cover
from runners.modes.search import first_peaks, follow_necks, rechart, refold, search_round
from runners.run import Run
from runners.samples import Samples
from runners.tempering.reference import log_over_prior

_INDEPENDENT = 1, 0.3, 0.1, 0.03  # Shares of a chain's draws
_QUIET = 0.15  # Of the precision. A round that adds less to Z ends the first search.


def begin(run: Run, draws: Samples | None) -> State:
    evaluator, frugal = run.evaluator, run.settings.method.frugal
    assert draws
    z, weights, held = split(run, draws)
    charts, sample = evaluator.charts, z[resample(weights, 1000, run.rng)]
    with evaluator.allowance(run.calls_left / 4):
        require_resolved_prior(evaluator, sample)

    def moved(points: Array) -> Array:
        return charts.converted(points, evaluator.charts, evaluator.model.prior)

    findings = _shallow_search(run) if frugal else _first_peaks(run, held)
    rechart(run, findings, moved(sample))
    refold(run, findings, moved(sample))
    held = replace(held, z=moved(held.z))
    fit = _fit(run, moved(z), weights, findings.folding, held)
    log_z = float(np.median(held.log_likelihood - log_over_prior(held.z, fit)))
    # The draws may be of another posterior, and lie far below this one's peaks.
    log_z = max(log_z, *(peak.log_mass for peak in findings.peaks if peak.measured))
    return State(findings, held, cover(fit, findings.peaks, 1.0, log_z, run.rng), log_z, frugal)


def search(run: Run, state: State) -> None:
    """One round before any draw is made from the reference, which takes in what it finds."""
    findings, error = state.findings, run.settings.precision / 2
    coverage = Coverage(state.reference, state.log_z, len(state.held.z), error)
    if len(state.reference.warp.drivers) and not findings.added:  # Chains fail in funnels.
        follow_necks(run, findings, coverage, 1)
        mixture = cover(state.reference, findings.peaks, 1.0, state.log_z, run.rng)
        coverage = replace(coverage, mixture=mixture)
    found = search_round(run, findings, coverage, 1, run.sampling_calls_left / 4)
    state.reference, state.log_z = found.mixture, found.log_z
    state.searched = findings.lately_added(1) < _QUIET * run.settings.precision or run.rushed


def last_search(run: Run, state: State, error: float) -> None:
    """Hold every point against the estimate. What was missed calls for new draws."""
    findings, draws = state.findings, len(state.log_ratios)
    if run.settings.method.frugal:
        reference = _shallow_audit(run, state)
    else:
        coverage = Coverage(state.reference, state.log_z, draws, error)
        reference = search_round(run, findings, coverage, 1, run.calls_left / 2).mixture
    state.last_rounds += 1
    if findings.lately_added(1) > error / 2 and not run.rushed:
        state.start_again(reference)


def _first_peaks(run: Run, held: Held) -> SearchState:
    """From the held draws and from the prior's, which alone can show a symmetry."""
    z = run.rng.standard_normal((run.settings.particles, run.evaluator.dimension))
    log_likelihood = run.evaluator.explore(z)
    some, possible = slice(None, None, len(held.z) // 8), np.isfinite(log_likelihood)
    z = np.vstack([z[possible], held.z[some]])
    log_likelihood = np.append(log_likelihood[possible], held.log_likelihood[some])
    findings = first_peaks(run, z, log_likelihood, run.sampling_calls_left / 8)
    findings.calls += run.settings.particles
    return findings


def _shallow_search(run: Run) -> SearchState:
    state = shallow.begin(run)
    while not shallow.searched(state):
        shallow.search_round(run, state)
    run.rushed |= state.abandoned
    return state.findings


def _shallow_audit(run: Run, state: State) -> Mixture:
    evaluator, findings, before = run.evaluator, state.findings, run.evaluator.calls
    assert evaluator.visited
    top = max(peak.height for peak in findings.peaks)
    z, _ = audit(evaluator.visited, state.reference, state.log_z, top)
    with evaluator.allowance(run.calls_left / 2):
        new = optimise_starts(shallow.landscape_of(run, findings), {"audit": z[:1]}).new
    run.rushed |= evaluator.refused
    findings.calls += evaluator.calls - before
    findings.added.append(sum(float(np.exp(min(peak.log_mass - state.log_z, 0))) for peak in new))
    return cover(state.reference, new, 1.0, state.log_z, run.rng)


def _fit(run: Run, z: Array, weights: Array, folding: Folding, held: Held) -> Mixture:
    """With no correlation that may be chance: in 200 dimensions those would swamp the weights.

    How much is chance depends on the chain's mixing, so the held draws choose among a few levels.
    """
    fit = fit_afresh(z, weights, run.rng, folding)
    sizes = effective_size(weights) * np.exp(fit.log_weights[0])

    def shrunk(share: float) -> Mixture:
        factors = [
            denoised(covariance[None], np.diag(np.diag(covariance)), share * size[None])[0]
            for covariance, size in zip(fit.covariances[0], sizes, strict=True)
        ]
        return replace(fit, factors=np.array(factors)[None])

    fits = [fit, *map(shrunk, _INDEPENDENT)]
    return with_trend(max(fits, key=lambda each: held.weights @ each.log_density(held.z[None])[0]))
