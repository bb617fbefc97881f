"""Adaptive sequential Monte Carlo, from the prior to the posterior (Del Moral et al. 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array, log_sum_exp, resample
from runners.densities.fitting import fit_mixture
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.errors import ModelError
from runners.evidence.draws import Draws
from runners.modes.peaks import Peak, cover, heaviest
from runners.run import Run
from runners.tempering.kernels import Kernel
from runners.tempering.ladder import bisect, next_beta
from runners.tempering.walkers import Walkers, metropolis

_MOST_PRIOR_DRAWS = 5_000_000
_MOST_MOVES = 12
_FORGOTTEN = 0.3  # A correlation with the start, below which the particles have moved enough
_SPARE = 0.1  # The weight shared equally between components, so that minor modes are proposed


@dataclass
class Population:
    """The particles, as the walkers of one rung, and their `draws` at each of `betas` so far.

    `mixture` is fitted to them; `log_z` is the running estimate at the present β.
    """

    particles: Walkers
    betas: Array
    draws: list[Draws]
    log_z: float
    mixture: Mixture | None = None

    @property
    def beta(self) -> float:
        return float(self.betas[-1])

    def log_z_at(self, beta: float) -> float:
        increments = (beta - self.beta) * self.particles.log_likelihood[0]
        return self.log_z + float(log_sum_exp(increments) - np.log(len(increments)))


def draw_population(run: Run) -> Population:
    """Draw from the prior until enough particles have a likelihood above zero."""
    evaluator, settings, dimension = run.evaluator, run.settings, run.evaluator.dimension
    # A covariance in d dimensions takes of the order of d² draws to learn.
    size = settings.particles * max(1, dimension**2 / 400, min(dimension / 10, 2))
    size = int(min(size, settings.max_calls / 20))
    wanted, last_call = min(20 * dimension + 80, size // 2), evaluator.calls + run.calls_left / 4
    parts: list[Draws] = []
    possible = drawn = 0
    while possible < wanted and drawn < _MOST_PRIOR_DRAWS and evaluator.calls < last_call:
        z = run.rng.standard_normal((1, size, dimension))
        batch = Draws.of_rungs(z, evaluator.log_likelihood(z))
        finite = np.isfinite(batch.log_likelihood)
        possible, drawn = possible + finite.sum(), drawn + size
        parts.append(batch[finite] if parts else batch)
    if possible < dimension + 3:
        raise ModelError(
            f"The likelihood was zero at all but {possible} of {drawn:,} draws from the prior. "
            "Narrow the prior to where the model is defined, and compute ln L without taking "
            "the logarithm of a density that underflows."
            + " A larger max_calls allows more draws."
            * (drawn < _MOST_PRIOR_DRAWS)
        )
    draws = Draws.join(parts)
    index = resample(np.isfinite(draws.log_likelihood).astype(float), size, run.rng)
    particles = Walkers(np.zeros(1), draws.z[None, index], draws.log_likelihood[None, index])
    # The prior's rung is the first batch; the later ones only supply particles.
    return Population(particles, np.zeros(1), parts[:1], float(np.log(possible / drawn)))


def smc_step(
    run: Run, population: Population, kernel: Kernel, folding: Folding, peaks: Sequence[Peak]
) -> Kernel:
    """Raise β once: reweight, resample and move the particles. Returns the tuned kernel.

    The known `peaks` are proposed too, so that particles reach those that no gradual path leads to.
    """
    particles, beta = population.particles, population.beta
    z, log_likelihood = particles.z[0], particles.log_likelihood[0]
    run.rushed |= run.sampling_calls_left < run.settings.max_calls / 3
    colder = 1.0 if run.rushed else _next_beta(population, peaks, folding.copies)
    weights = np.exp((colder - beta) * (log_likelihood - log_likelihood.max()))
    population.log_z = population.log_z_at(colder)
    mixture = fit_mixture(z, weights, run.rng, population.mixture or folding, splits=3)
    population.mixture = cover(mixture, peaks, colder, population.log_z, run.rng)
    kernel = kernel.fitted(population.mixture.evened(_SPARE))
    index = resample(weights, len(z), run.rng)
    particles = Walkers(np.array([colder]), z[None, index], log_likelihood[None, index])
    start, levels = folding.fold(z[index]), []
    for count in range(min(_MOST_MOVES, run.sampling_calls_left // (8 * len(z)))):
        kernel = kernel.after(metropolis(particles, kernel, run.evaluator, run.rng), adapt=True)
        levels.append(np.median(particles.log_likelihood))
        spread = np.subtract(*np.quantile(particles.log_likelihood, [0.75, 0.25]))
        # While particles are still crossing to a peak, their ln L rises.
        if count < 2 or levels[-1] - levels[-3] > 3 * spread / len(z) ** 0.5:
            continue
        if _memory(start, folding.fold(particles.z[0])) < _FORGOTTEN:
            break
    rung = len(population.betas)
    population.draws.append(Draws.of_rungs(particles.z, particles.log_likelihood, rung))
    population.particles, population.betas = particles, np.append(population.betas, colder)
    return kernel


def _next_beta(population: Population, peaks: Sequence[Peak], copies: int) -> float:
    """The step that halves the effective size, or a shorter one to where a peak takes over.

    Particles give no sign of such a phase transition, and would leap it.
    """
    beta, main = population.beta, [peak for peak in heaviest(peaks)[:8] if peak.measured]
    colder = next_beta(beta, population.particles.log_likelihood[0])

    def log_share(at: float) -> float:
        log_mass = max(peak.tempered(at)[0] for peak in main)
        return log_mass + np.log(float(copies)) - population.log_z_at(at)

    most = max(log_share(beta), 0) + 1
    if log_share(colder) < most:
        return colder
    return beta + bisect(lambda step: log_share(beta + step) > most, colder - beta)


def _memory(before: Array, after: Array) -> float:
    """The largest correlation of a coordinate with its value before the moves."""
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    norms = np.sqrt((before**2).sum(axis=0) * (after**2).sum(axis=0))
    return float(((before * after).sum(axis=0) / np.maximum(norms, 1e-300)).max())
