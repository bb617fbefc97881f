"""The evidence without one observation, or one group of them, by reweighting stored draws."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.errors import ModelError
from runners.evaluator import Evaluator, log_likelihood, pointwise_log_likelihood
from runners.evidence.prior_change import supported
from runners.evidence.reweighting import Reweighted, Reweighter, subsample
from runners.model import Model
from runners.samples import Samples

LEAST_EFFECTIVE_SIZE = 200
MOST_OBSERVATIONS = 20_000
SETS_A_BOUND = "it bounds the parameters, so no draw lies beyond it"

_ELEMENTS = 20_000_000  # draws × observations held at once
_PAIRS = 64


class LeavingOut:
    """A result's `shift` is ln Z of the other observations less ln Z of all.

    Attributes:
        additive: whether the observations' ln L add up to the whole, as groups need.
    """

    def __init__(self, pool: Samples, model: Model, rng: np.random.Generator) -> None:
        best = select(pool.parameters, [pool.log_likelihood.argmax()])
        self.observations = pointwise_log_likelihood(model, best).shape[1]
        if self.observations > MOST_OBSERVATIONS:
            raise ModelError(
                f"Leaving out is for {MOST_OBSERVATIONS:,} observations at most, not "
                f"{self.observations:,}. Let `pointwise` give ln L for blocks of them."
            )
        kept = subsample(pool, _ELEMENTS // self.observations, rng)
        self._reweight = Reweighter(kept, LEAST_EFFECTIVE_SIZE)
        self._pointwise = pointwise_log_likelihood(model, kept.parameters)
        typical = np.argsort(kept.log_weight)[-100:]
        remainder = kept.log_likelihood[typical] - self._pointwise[typical].sum(axis=1)
        self.additive = bool(np.ptp(remainder) < 1e-4)
        self._model, self._remainder = model, remainder.mean()
        self._bounding = _bounding(pool, model, self.observations, rng)

    def without(self, indices: Array) -> Reweighted:
        result = self._reweight(-self._pointwise[:, indices].sum(axis=1))
        return replace(result, reason=SETS_A_BOUND) if self._bounding[indices].any() else result

    def model_without(self, indices: Array) -> Model:
        """The model of the other observations, for a run of its own."""
        model = self._model

        def rest(parameters: Parameters) -> Array:
            each = pointwise_log_likelihood(model, parameters)
            if self.additive:
                return np.delete(each, indices, axis=1).sum(axis=1) + self._remainder
            return log_likelihood(model, parameters) - each[:, indices].sum(axis=1)

        return Model(
            model.priors,
            rest,
            constraint=model.constraint,
            log_prior_factor=model.log_prior_factor,
            observations=self.observations,
        )


def _bounding(pool: Samples, model: Model, observations: int, rng: np.random.Generator) -> Array:
    """The observations whose zero likelihood walls the posterior in, as the largest of a uniform's.

    Without one the posterior would spread to where every stored weight is zero. They are found
    by bisecting between posterior draws and draws of zero likelihood.
    """
    excluded = np.flatnonzero(np.isinf(pool.log_likelihood))
    if not len(excluded):
        return np.zeros(observations, dtype=bool)
    inner = pool.posterior_draws(_PAIRS, rng)
    outer = select(pool.parameters, rng.choice(excluded, _PAIRS))
    discrete, evaluator = model.prior.discrete_names(), Evaluator.of(model)

    def along(share: Array) -> dict[str, Array]:
        return {
            name: np.where(share < 1, start, outer[name])
            if name in discrete
            else start + share * (outer[name] - start)
            for name, start in inner.items()
        }

    def height(share: Array) -> Array:
        points = along(share)
        return evaluator.log_likelihood_of(points, np.isfinite(model.prior.log_density(points)))

    low, high = np.zeros(_PAIRS), np.ones(_PAIRS)
    for _ in range(30):
        middle = (low + high) / 2
        finite = np.isfinite(height(middle))
        low, high = np.where(finite, middle, low), np.where(finite, high, middle)
    beyond = along(high)
    # A density that merely underflows does so far below the posterior.
    walls = (height(low) > height(0 * low) - 100) & supported(model, beyond)
    if not walls.any():
        return np.zeros(observations, dtype=bool)
    return np.isinf(pointwise_log_likelihood(model, select(beyond, walls))).sum(axis=0) > 0
