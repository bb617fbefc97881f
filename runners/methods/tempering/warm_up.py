"""From the prior to a reference density that covers every mode found."""

from dataclasses import replace

from runners.arrays import Array, resample
from runners.densities.mixture import Mixture
from runners.evaluator.validation import require_resolved_prior, solver_noise
from runners.evidence.draws import Draws
from runners.methods.tempering.state import Attempt, State, Steps
from runners.modes.audit import condense
from runners.modes.landscape import Coverage
from runners.modes.peaks import cover
from runners.modes.search import follow_necks, rechart, refold, search_round
from runners.run import Run
from runners.tempering.reference import extend, fit_reference, refine
from runners.tempering.smc import draw_population, smc_step

_MOST = 0.5  # A share of Z. SMC starts once a round adds less, and again if one adds more.
_QUIET = 0.3  # Of the error to come. A round that adds less to Z ends the warm-up's search.
_MOST_DESCENTS = 10


def search_from_the_prior(run: Run, state: State) -> Steps:
    """Until a round adds little. The peaks then guide SMC, and show what to fold."""
    findings = state.findings
    while state.population.beta == 0 and (findings.added or [1])[-1] > _MOST and not run.rushed:
        search_round(run, findings, None, state.effort, run.sampling_calls_left / 4)
        if rechart(run, findings):
            state.population = draw_population(run)
        refold(run, findings)
        yield


def smc(run: Run, state: State) -> Steps:
    """To the posterior, where the model's numbers are checked and a first attempt begins."""
    population, findings = state.population, state.findings
    while population.beta < 1:
        state.kernel = smc_step(run, population, state.kernel, findings.folding, findings.peaks)
        assert population.mixture
        condense(run.evaluator, population.mixture, population.log_z)
        yield
    if state.attempt is None:
        z, log_likelihood = population.particles.z[0], population.particles.log_likelihood[0]
        if not run.rushed:
            require_resolved_prior(run.evaluator, z)
            state.noise = solver_noise(run.evaluator, z, log_likelihood, run.settings.precision)
        draws, population.draws = Draws.join(population.draws), []
        state.attempt = new_attempt(run, state, population.betas, draws, population.mixture)
        yield


def new_attempt(
    run: Run, state: State, betas: Array, draws: Draws, start: Mixture | None
) -> Attempt:
    """With a reference fitted to these draws, in charts and a folding that suit them."""
    findings, regression = state.findings, draws.regression(betas)
    sample = resample(regression.weights(1.0, draws.log_likelihood), 1000, run.rng)
    if change := rechart(run, findings, draws.z[sample]):
        draws, start = replace(draws, z=change(draws.z)), None
    folded = findings.folding.folds
    refold(run, findings, draws.z[sample])
    origin = findings.folding if start is None or folded or findings.folding.folds else start
    return Attempt(fit_reference(run, betas, draws, regression, origin, findings.peaks))


def adapt_and_search(run: Run, state: State) -> Steps:
    """Improve the reference, and search for what it misses until a round is quiet."""
    while (attempt := state.attempt) and not attempt.warmed_up:
        reference = attempt.reference
        if reference.fitted and attempt.searched:
            extend(run, reference, state.effort)
            condense(run.evaluator, reference.mixture, reference.log_z)
        elif attempt.searched or not reference.inefficiencies:
            refine(run, reference, state.findings.peaks, state.effort, attempt.descending)
            _descend(run, state, attempt)
            condense(run.evaluator, reference.mixture, reference.log_z)
        else:
            _search(run, state, attempt)
            restart_smc(run, state)
        yield


def _search(run: Run, state: State, attempt: Attempt) -> None:
    reference = attempt.reference
    error = reference.error_to_come(run)
    coverage = Coverage(reference.mixture, reference.log_z, run.evaluator.calls, error)
    found = search_round(run, state.findings, coverage, state.effort, run.sampling_calls_left / 4)
    reference.mixture, reference.log_z = found.mixture, found.log_z
    attempt.searched = state.findings.lately_added(1) < _QUIET * coverage.error or run.rushed


def _descend(run: Run, state: State, attempt: Attempt) -> None:
    """Follow necks after each fit but the first, which hardly shows one, while that pays."""
    reference, findings = attempt.reference, state.findings
    funnel = len(reference.inefficiencies) > 1 and len(reference.mixture.warp.drivers)
    if (attempt.descending or (funnel and not attempt.descents)) and not run.rushed:
        coverage = Coverage(reference.mixture, reference.log_z)
        found = follow_necks(run, findings, coverage, state.effort)
        reference.mixture = cover(reference.mixture, findings.peaks, 1.0, reference.log_z, run.rng)
        attempt.descents += 1
        attempt.descending = (
            found > run.settings.precision / 20 and attempt.descents < _MOST_DESCENTS
        )
        reference.fitted &= not attempt.descending


def restart_smc(run: Run, state: State) -> bool:
    """If the last round found most of Z: draws that lack it are no start for a ladder."""
    affordable = run.sampling_calls_left >= run.settings.max_calls / 2
    if needed := affordable and state.findings.lately_added(1) >= _MOST:
        state.population, state.attempt = draw_population(run), None
    return needed
