"""The first stage: a population is cooled from the prior to the posterior, to find the modes."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, resample
from runners.errors import ModelError
from runners.evidence.draws import Draws
from runners.settings import Settings
from runners.target import Target
from runners.tempering.fitting import fit_mixture
from runners.tempering.ladder import next_beta
from runners.tempering.mixture import Mixture
from runners.tempering.moves import cycle
from runners.tempering.run import Run
from runners.tempering.state import State
from runners.tempering.swaps import Traffic
from runners.tempering.walkers import Walkers

_MOST_PRIOR_DRAWS = 5_000_000
_MOST_MOVES = 60


def begin(target: Target, settings: Settings, rng: np.random.Generator) -> State:
    """Draw from the prior until enough particles have a likelihood above zero."""
    dimension = target.dimension
    # A covariance in d dimensions takes of the order of d² draws to learn.
    size = settings.particles * max(1, dimension**2 / 400, min(dimension / 10, 2))
    size = int(min(size, settings.max_calls / 20))
    wanted = min(20 * dimension + 80, size // 2)
    parts: list[Draws] = []
    possible = drawn = 0
    while possible < wanted and drawn < _MOST_PRIOR_DRAWS and target.calls < settings.max_calls / 4:
        z = rng.standard_normal((1, size, dimension))
        batch = Draws.of_rungs(z, target.log_likelihood(z))
        finite = np.isfinite(batch.log_likelihood)
        possible, drawn = possible + finite.sum(), drawn + size
        parts.append(batch[finite] if parts else batch)
    if possible < dimension + 3:
        raise ModelError(
            f"The likelihood was zero at all but {possible} of {drawn:,} draws from the prior. "
            "Narrow the prior to where the model is defined, and compute ln L without taking "
            "the logarithm of a density that underflows."
        )
    draws = Draws.join(parts)
    finite = np.isfinite(draws.log_likelihood)
    index = resample(finite.astype(float), size, rng)
    mixture = fit_mixture(draws.z, finite.astype(float), rng, splits=0)
    walkers = Walkers(
        np.zeros(1),
        draws.z[None, index],
        draws.log_likelihood[None, index],
        mixture,
        np.full(1, 0.7),
    )
    # The prior's rung is the first batch; the later ones only supply particles.
    return State("anneal", np.zeros(1), walkers, Traffic.of(walkers), mixture, parts[:1])


def anneal(run: Run) -> str:
    """Cool by one step: reweight, resample and move the particles."""
    state, walkers = run.state, run.state.walkers
    beta, size = walkers.betas[0], walkers.z.shape[1]
    state.rushed = run.calls_left < run.settings.max_calls / 2
    colder = 1.0 if state.rushed else next_beta(beta, walkers.log_likelihood[0])
    weights = np.exp((colder - beta) * (walkers.log_likelihood[0] - walkers.log_likelihood.max()))
    mixture = fit_mixture(walkers.z[0], weights, run.rng, walkers.mixture, splits=3)
    index = resample(weights, size, run.rng)
    walkers.betas, walkers.mixture = np.array([colder]), _with_spare(mixture)
    walkers.z, walkers.log_likelihood = walkers.z[:, index], walkers.log_likelihood[:, index]
    start = walkers.z[0].copy()
    for count in range(min(_MOST_MOVES, run.calls_left // (8 * size))):
        cycle(walkers, count, run.target, run.rng, adapt=True)
        if count >= 2 and _memory(start, walkers.z[0]) < 0.3:
            break
    state.draws.append(Draws.of_rungs(walkers.z, walkers.log_likelihood, len(state.betas)))
    state.betas = np.append(state.betas, colder)
    return "anneal" if colder < 1 else "survey"


def _with_spare(mixture: Mixture) -> Mixture:
    """Raise the weights of small components, so that minor modes are still proposed."""
    weights = np.exp(mixture.log_weights)
    return replace(mixture, log_weights=np.log(0.9 * weights + 0.1 / mixture.size))


def _memory(before: Array, after: Array) -> float:
    """The largest correlation of a coordinate with its value before the moves."""
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    norms = np.sqrt((before**2).sum(axis=0) * (after**2).sum(axis=0))
    return float(((before * after).sum(axis=0) / np.maximum(norms, 1e-300)).max())
