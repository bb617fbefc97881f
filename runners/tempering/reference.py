"""The reference density: fitted to the posterior, and improved with its own draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from runners.arrays import Array, log_standard_normal
from runners.densities.fitting import condensed, fit_afresh, fit_mixture, with_trend
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.evidence import rlr
from runners.evidence.draws import REPLICAS, VOID, Draws
from runners.evidence.pareto import INFINITE_VARIANCE, pareto_k
from runners.modes.peaks import Peak, cover
from runners.run import Run
from runners.tempering.increments import extended
from runners.tempering.ladder import next_beta

_MOST_FITS = 4
_MOST_INCREMENTS, _MOST_INCREMENT_DRAWS = 24, 1_000_000
_LARGEST_BATCH = 200_000  # Bounds memory.
_OUTLYING = 20  # A weight this far above the usual shows posterior beyond the fit.
THIN = 10  # Where the ratio of posterior to reference exceeds this, about as much again is unseen.
_AUDITED = 200  # Of a batch, the heaviest draws
_MEMORY = 0.7  # The weight that a batch keeps from one fit to the next
_STALE = 1.5  # The reference's draws give this many times the Z of the tempered ones.


@dataclass
class Reference:
    """
    Attributes:
        betas, draws: the tempered rungs that it learns from, and then its own latest draws.
        log_z: the estimate from those.
        inefficiencies: after each fit, the variance of ln Z times the number of its draws.
        earlier: rows of z and a weight, from the batches before: one alone gives a noisy fit.
        fitted: whether another fit would cost more than it saves.
        neglected: for each batch since, the share of Z that lay where the reference is thin.
        increment_draws: how many draws those batches have made.
        converged: whether it needs no more increments.
    """

    mixture: Mixture
    betas: Array
    draws: Draws
    log_z: float
    inefficiencies: list[float] = field(default_factory=list)
    earlier: Array | None = None
    fitted: bool = False
    neglected: list[float] = field(default_factory=list)
    increment_draws: int = 0
    converged: bool = False

    def error_to_come(self, run: Run) -> float:
        """Of ln Z. The final stage will make about as many draws as the warm-up has made calls."""
        error, precision = (
            (self.inefficiencies[-1] / run.evaluator.calls) ** 0.5,
            run.settings.precision,
        )
        return float(np.clip(error, precision / 6, precision / 2))


def fit_reference(
    run: Run,
    betas: Array,
    draws: Draws,
    regression: rlr.Regression,
    start: Mixture | Folding,
    peaks: Sequence[Peak],
) -> Reference:
    """A first fit, to tempered draws and to the peaks that they neglect."""
    weights = regression.weights(1.0, draws.log_likelihood)
    mixture = with_trend(fit_afresh(draws.z, weights, run.rng, start))
    mixture = cover(mixture, peaks, 1.0, regression.log_z, run.rng)
    return Reference(mixture, betas, draws, regression.log_z)


def refine(
    run: Run, reference: Reference, peaks: Sequence[Peak], effort: int, unfinished: bool
) -> None:
    """Adaptive importance sampling: draw from the reference, and fit it again if that pays.

    It always does while it is `unfinished`: still being extended by other means.
    """
    history = reference.inefficiencies
    fresh, regression = _draw(run, reference, batch_size(run, effort) * 1.3 ** min(len(history), 5))
    draws = reference.draws
    ratios = importance_ratios(fresh, regression.log_z)
    spreading = ratios.max() > _OUTLYING * (1 + np.median(history))
    spreading &= pareto_k(ratios) > INFINITE_VARIANCE
    run.rushed |= run.sampling_calls_left < run.settings.max_calls / 5 and effort == 1
    if len(history) > 1:
        # Another fit pays if the draws that it would save in the final stage outnumber its own.
        gain = max(1 - history[-1] / history[-2], 0.1)
        pays = spreading or gain * history[-1] / (run.settings.precision / 3) ** 2 > 2 * len(fresh)
        reference.fitted = run.rushed or not (unfinished or (pays and len(history) <= _MOST_FITS))
        if reference.fitted:
            return
    # Stressing the draws that the reference neglects lowers the variance, as a plain fit does not.
    weights = regression.weights(1.0, draws.log_likelihood)
    weights *= np.sqrt(importance_ratios(draws, regression.log_z).clip(1, 50))
    if ratios.clip(max=np.sqrt(len(ratios))).mean() > _STALE:  # No lucky draw decides this.
        # The walkers have missed much of the posterior, and would hold the fit back.
        with np.errstate(divide="ignore"):
            weights = ratios ** next_beta(0, np.log(ratios), kept=0.1)
        draws, reference.earlier = fresh, None
    z, weights = _with_earlier(reference, draws.z, weights, run.rng)
    if spreading:
        mixture = fit_afresh(z, weights, run.rng, reference.mixture)
    else:
        mixture = fit_mixture(z, weights, run.rng, reference.mixture, splits=3)
    reference.mixture = cover(with_trend(mixture), peaks, 1.0, regression.log_z, run.rng)


def extend(run: Run, reference: Reference, effort: int) -> None:
    """If the last batch shows posterior that is neglected, cover that and draw another."""
    fresh = reference.draws[reference.draws.rung == len(reference.betas)]
    ratios = importance_ratios(fresh, reference.log_z)
    # The tempered draws lack what the reference lacks, and so hold RLR's estimate down.
    ratios /= (shortfall := max(ratios.clip(max=np.sqrt(len(ratios))).mean(), 1))
    reference.log_z += np.log(shortfall)
    reference.neglected.append(float((ratios - THIN).clip(min=0).mean()))
    increments, error = len(reference.neglected) - 1, reference.error_to_come(run)
    quiet = float(np.mean(reference.neglected[-2:])) < error
    spent = run.rushed or run.sampling_calls_left < run.settings.max_calls / 3
    spent |= reference.increment_draws > _MOST_INCREMENT_DRAWS * effort
    reference.converged = spent or quiet or increments == _MOST_INCREMENTS
    if not reference.converged:
        reference.mixture = extended(run, reference.mixture, fresh.z, ratios)
        # Uneven weights call for a long final stage, beside which larger batches are cheap.
        final = np.mean(ratios.clip(max=1000) ** 2) / run.settings.precision**2
        fresh = _draw(run, reference, max(3 * batch_size(run, effort), final / 2))[0]
        reference.increment_draws += len(fresh)


def batch_size(run: Run, effort: int) -> float:
    """The draws that one covariance matrix or a few take to learn."""
    return (2000 + 300 * run.evaluator.dimension + 6 * run.evaluator.dimension**2) * effort**0.5


def _draw(run: Run, reference: Reference, size: float) -> tuple[Draws, rlr.Regression]:
    """A fresh batch, in place of the last, and the regression over it and the tempered draws."""
    betas = reference.betas
    size = min(size, _LARGEST_BATCH, run.sampling_calls_left / 8)
    fresh = draw_reference(run, reference.mixture, len(betas), max(int(size / REPLICAS), 1))
    tempered = reference.draws[reference.draws.rung < len(betas)]
    reference.draws = Draws.join([with_reference(tempered, reference.mixture), fresh])
    regression = reference.draws.regression(betas)
    reference.log_z = regression.log_z
    reference.inefficiencies.append(_inefficiency(reference.draws, regression))
    return fresh, regression


def _with_earlier(
    reference: Reference, z: Array, weights: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """These draws and those of earlier batches, each batch weighing its effective size."""
    rows = np.column_stack(condensed(z, weights, rng))
    if reference.earlier is not None:
        rows = np.vstack([rows, reference.earlier])
    reference.earlier = np.column_stack(condensed(rows[:, :-1], rows[:, -1], rng))
    reference.earlier[:, -1] *= _MEMORY
    return rows[:, :-1], rows[:, -1]


def _inefficiency(draws: Draws, regression: rlr.Regression) -> float:
    """The χ² divergence of the posterior from the reference."""
    weights = regression.weights(1.0, draws.log_likelihood)
    # Where the reference is thinner than this, the tempered rungs stand in for it.
    ratios = importance_ratios(draws, regression.log_z).clip(max=200)
    return max(float(weights @ ratios / weights.sum()) - 1, 0.01)


def importance_ratios(draws: Draws, log_z: float) -> Array:
    """Posterior density over reference density, at the draws."""
    return np.exp((draws.log_importance - log_z).clip(max=50))


def draw_reference(run: Run, mixture: Mixture, rung: int, each: int) -> Draws:
    """`each` independent draws for every replica."""
    z = mixture.sample(each * REPLICAS, run.rng)[0]
    visited, run.evaluator.visited = run.evaluator.visited, None
    log_likelihood, void = run.evaluator.log_likelihood(z), np.isnan(z).any(axis=1)
    run.evaluator.visited = visited
    z[void] = 0
    log_reference = np.where(void, VOID, log_over_prior(z, mixture))
    rungs, replicas = np.full(len(z), rung), np.arange(len(z)) % REPLICAS
    draws = Draws(z, log_likelihood, log_reference, rungs, replicas)
    if visited:  # Their weights have held them against the reference already.
        heights = log_likelihood + log_standard_normal(z)
        kept = np.append(np.argsort(-draws.log_importance)[:_AUDITED], heights.argmax())
        visited.add(z[kept], log_likelihood[kept])
    return draws


def with_reference(draws: Draws, mixture: Mixture) -> Draws:
    return replace(draws, log_reference=log_over_prior(draws.z, mixture))


def log_over_prior(z: Array, mixture: Mixture) -> Array:
    return mixture.log_density(z[None])[0] - log_standard_normal(z)
