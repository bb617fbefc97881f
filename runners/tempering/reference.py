"""The second stage: a density is fitted to the posterior, and improved with its own draws."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, resample
from runners.evidence.draws import Draws
from runners.evidence.pareto import pareto_k
from runners.evidence.rlr import Regression
from runners.target import log_standard_normal
from runners.tempering.fitting import fit_afresh, fit_mixture
from runners.tempering.ladder import next_beta
from runners.tempering.mixture import Mixture
from runners.tempering.run import Run
from runners.tempering.scouting import Scout
from runners.tempering.state import REPLICAS

_MOST_FITS = 8
_STRAY = 20
_STALE = 1.5


def survey(run: Run) -> str:
    """Fit a first reference to the draws so far, and look for peaks that they missed."""
    state = run.state
    draws, regression = run.pooled()
    weights = regression.weights(1.0, draws.log_likelihood)
    start: Mixture | None = state.walkers.mixture if state.effort == 1 else state.reference
    if run.target.model.prior.angular():
        z = run.target.recentre(draws.z, resample(weights, 500, run.rng), run.rng)
        draws, start = replace(draws, z=z), None
    mixture = _widened(fit_afresh(draws.z, weights, run.rng, start))
    scout = Scout(run.target, mixture, regression.log_z, run.rng, run.calls_left // 6)
    explorers = scout.explore(draws.z[weights.argmax()], 8 * run.settings.particles * state.effort)
    switched = scout.switched(draws.z[resample(weights, 100, run.rng)])
    scout.visit(np.concatenate([scout.neglected(draws), explorers, switched]))
    state.reference = scout.reference
    state.draws, state.inefficiencies = [draws], []
    return "refine"


def refine(run: Run) -> str:
    """Draw from the reference, and fit it again unless that has stopped paying."""
    state, dimension = run.state, run.target.dimension
    history = state.inefficiencies
    size = (2000 + 300 * dimension + 6 * dimension**2) * state.effort * 1.3 ** len(history)
    size = min(size, 200_000, run.calls_left / 8)
    tempered = Draws.join([part[part.rung < len(state.betas)] for part in state.draws])
    fresh = draw_reference(run, max(int(size / REPLICAS), 1))
    state.draws = [with_reference(tempered, state.reference), fresh]
    draws, regression = run.pooled()
    history.append(inefficiency(draws, regression))
    ratios = importance_ratios(fresh, regression.log_z)
    # Draws that outweigh the rest by far lie where the fit has yet to spread.
    spreading = ratios.max() > _STRAY * (1 + np.median(history)) and pareto_k(ratios) > 0.5
    state.rushed |= run.calls_left < run.settings.max_calls / 3 and state.effort == 1
    if len(history) > 1:
        # Another fit pays if the draws that it would save in the final stage outnumber its own.
        gain = max(1 - history[-1] / history[-2], 0.1)
        pays = spreading or gain * history[-1] / (run.settings.precision / 3) ** 2 > 2 * size
        if not pays or len(history) > _MOST_FITS or state.rushed:
            return "settle"
    # Stressing the draws that the reference neglects lowers the variance, as a plain fit does not.
    weights = regression.weights(1.0, draws.log_likelihood)
    weights *= np.sqrt(importance_ratios(draws, regression.log_z).clip(1, 50))
    if ratios.mean() > _STALE:
        # The walkers have missed much of the posterior, and would hold the fit back.
        with np.errstate(divide="ignore"):
            weights = ratios ** next_beta(0, np.log(ratios), kept=0.1)
        draws = fresh
    if spreading:
        state.reference = _widened(fit_afresh(draws.z, weights, run.rng, state.reference))
    else:
        state.reference = _widened(fit_mixture(draws.z, weights, run.rng, state.reference, 3))
    return "refine"


def _widened(mixture: Mixture) -> Mixture:
    """With one more component, which follows the warp's trend well beyond the draws."""
    drivers = mixture.warp.drivers
    if not len(drivers):
        return mixture
    weights, means = np.exp(mixture.log_weights[0]), mixture.means[0]
    mean = weights @ means
    spread = np.tensordot(weights, mixture.covariances[0], 1) + (means - mean).T * weights @ (
        means - mean
    )
    spread += (
        4 * spread[:, drivers] @ np.linalg.solve(spread[np.ix_(drivers, drivers)], spread[drivers])
    )
    return mixture.plus(0.1, mean, spread)


def inefficiency(draws: Draws, regression: Regression) -> float:
    """The variance of ln Z times the number of reference draws: χ²(posterior, reference)."""
    weights = regression.weights(1.0, draws.log_likelihood)
    # Where the reference is thinner than this, the tempered rungs stand in for it.
    ratios = importance_ratios(draws, regression.log_z).clip(max=200)
    return max(float(weights @ ratios / weights.sum()) - 1, 0.01)


def importance_ratios(draws: Draws, log_z: float) -> Array:
    """Posterior density over reference density, at the draws."""
    return np.exp((draws.log_likelihood - draws.log_reference - log_z).clip(max=50))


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
