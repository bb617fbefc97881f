"""The second stage: a density is fitted to the posterior, and improved with its own draws."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, resample
from runners.evidence.draws import Draws
from runners.evidence.rlr import Regression
from runners.target import log_standard_normal
from runners.tempering.fitting import fit_mixture
from runners.tempering.mixture import Mixture
from runners.tempering.run import Run
from runners.tempering.scouting import scout
from runners.tempering.state import REPLICAS

_MOST_FITS = 8


def survey(run: Run) -> str:
    """Fit a first reference to the draws so far, and look for peaks that they missed."""
    state = run.state
    draws, regression = run.pooled()
    weights = regression.weights(1.0, draws.log_likelihood)
    start = state.walkers.mixture if state.effort == 1 else state.reference
    if run.target.model.prior.angular():
        z = run.target.recentre(draws.z, resample(weights, 500, run.rng), run.rng)
        draws, start = replace(draws, z=z), None
    mixture = fit_mixture(draws.z, weights, run.rng, start, splits=2 if start else 5)
    calls = run.calls_left / 8
    state.reference = scout(run.target, draws, mixture, regression.log_z, calls, run.rng)
    state.draws, state.inefficiencies = [draws], []
    return "refine"


def refine(run: Run) -> str:
    """Draw from the reference, and fit it again unless that has stopped paying."""
    state, dimension = run.state, run.target.dimension
    size = (
        (2000 + 300 * dimension + 6 * dimension**2)
        * state.effort
        * 1.4 ** len(state.inefficiencies)
    )
    size = min(size, 200_000, run.calls_left / 8)
    tempered = Draws.join([part[part.rung < len(state.betas)] for part in state.draws])
    fresh = draw_reference(run, max(int(size / REPLICAS), 1))
    state.draws = [with_reference(tempered, state.reference), fresh]
    draws, regression = run.pooled()
    history = state.inefficiencies
    history.append(inefficiency(draws, regression))
    # Another fit pays if the draws that it would save in the final stage outnumber its own.
    gain = 1 - history[-1] / history[-2] if len(history) > 1 else 1.0
    saving = max(gain, 0.1) * history[-1] / (run.settings.precision / 3) ** 2
    state.rushed |= run.calls_left < run.settings.max_calls / 3 and state.effort == 1
    if len(history) > 1 and (saving < 2 * size or len(history) == _MOST_FITS or state.rushed):
        return "settle"
    weights = regression.weights(1.0, draws.log_likelihood)
    state.reference = fit_mixture(
        draws.z, weights, run.rng, state.reference, splits=2, iterations=4
    )
    return "refine"


def inefficiency(draws: Draws, regression: Regression) -> float:
    """The variance of ln Z times the number of reference draws: χ²(posterior, reference)."""
    weights = regression.weights(1.0, draws.log_likelihood)
    held = weights > 0
    log_ratios = draws.log_likelihood[held] - regression.log_z - draws.log_reference[held]
    # Where the reference is thinner than this, the tempered rungs stand in for it.
    ratios = np.exp(log_ratios.clip(max=np.log(200)))
    return max(float(weights[held] @ ratios / weights.sum()) - 1, 0.01)


def draw_reference(run: Run, each: int) -> Draws:
    """`each` independent draws from the reference for every replica."""
    z = run.state.reference.sample(each * REPLICAS, run.rng)[0]
    rung = np.full(len(z), len(run.state.betas))
    log_reference = _log_reference(z, run.state.reference)
    return Draws(z, run.target.log_likelihood(z), log_reference, rung, np.arange(len(z)) % REPLICAS)


def with_reference(draws: Draws, reference: Mixture) -> Draws:
    return replace(draws, log_reference=_log_reference(draws.z, reference))


def _log_reference(z: Array, reference: Mixture) -> Array:
    return reference.log_density(z[None])[0] - log_standard_normal(z)
