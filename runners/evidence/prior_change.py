"""The evidence under another prior, and every reason why stored draws might not give it."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy.special import ndtri

from runners.arrays import Array, Parameters, count_draws, normalised, select
from runners.errors import ModelError
from runners.evaluator import log_likelihood
from runners.evidence.gaps import Gaps
from runners.evidence.reweighting import Reweighted, Reweighter
from runners.evidence.scanning import Scanner
from runners.model import Model
from runners.priors import Prior
from runners.priors.constraint import log_mass
from runners.priors.factor import Factor
from runners.samples import Samples

# With this many independent draws, a miss of 0.1 is three standard errors.
LEAST_EFFECTIVE_SIZE = 900
LARGEST_SHIFT_ERROR = 0.04
LARGEST_MISSED_SHARE = 0.05
# After a greater fall in ln Z, a mode too slight for the stored run to notice may dominate.
LARGEST_FALL = 12.0
LARGEST_FALL_UNTEMPERED = 5.0  # No hot rung has looked beyond the posterior.
OTHER_PARAMETERS = "the parameters differ from the stored run's"
WIDER_SUPPORT = "the prior reaches beyond the stored prior's support"
NO_DENSITY = "the prior has no density to reweight by"
NO_TRANSFORM = "the prior cannot be drawn from, to show where the draws fall short"
OTHER_LIKELIHOOD = "the hyperparameter enters the likelihood"

_PRIOR_DRAWS = 1024
_MOST_BEYOND = 0.1  # Of a new prior, outside the bulk of the stored one
_MASS_PRECISION = 0.01


class PriorChange:
    """Reweights the pool of a run of `stored` to models that differ from it in their priors."""

    def __init__(self, pool: Samples, stored: Model) -> None:
        self._pool, self._stored = pool, stored
        self._reweight = Reweighter(pool, LEAST_EFFECTIVE_SIZE)
        self._stored_error = self._reweight(np.zeros(len(pool.log_weight))).error
        self._stored_draws = prior_draws(stored)
        self._discrete = stored.prior.discrete_names()
        self._scanner = Scanner(pool, stored, self._stored_draws)
        # A grid meets each parameter's priors again and again.
        self._gaps, self._sorted = lru_cache(1024)(self._find_gaps), cache(self._sort)
        self._stored_densities = {
            factor.names: _log_density(factor, prior, pool.parameters)
            for factor, prior in stored.prior.resolved(pool.parameters)
        }

    def evidence(self, new: Model) -> Reweighted:
        """Its `shift` is exactly 0 if `new` is the stored model."""
        draws = prior_draws(new)
        if [factor.names for factor in new.prior.factors] != list(self._stored_densities):
            return Reweighted.refused(OTHER_PARAMETERS)
        moved = [n for n, values in draws.items() if (values != self._stored_draws[n]).any()]
        if self._transform_changed(new, draws, moved):
            return Reweighted.refused(NO_DENSITY)
        if not same_beyond_transform(self._stored, new, self._pool.parameters):
            return Reweighted.refused(NO_TRANSFORM)
        draws = select(draws, supported(new, draws))
        if not supported(self._stored, draws).all():
            return Reweighted.refused(WIDER_SUPPORT)
        if not self._same_likelihood(new):
            return Reweighted.refused(OTHER_LIKELIHOOD)
        if label := self._beyond_joint_prior(draws, moved):
            return Reweighted.refused(f"the prior of {label} has mass where no draws are")
        log_ratio, mass_error = self._log_ratio(new, moved)
        result = self._reweight(log_ratio).widened(mass_error)
        if not result.reliable:
            return result
        if result.shift < -(LARGEST_FALL if self._pool.tempering else LARGEST_FALL_UNTEMPERED):
            return replace(
                result, reason=f"ln Z falls by {-result.shift:.0f} from the stored run's"
            )
        # Draws that repeat one another count for less than the effective size says.
        if result.shift_error > max(LARGEST_SHIFT_ERROR, 2 * self._stored_error):
            return replace(result, reason="too few independent draws")
        weights = self._reweight.weights(log_ratio)[0]
        missed = {name: self._missed_share(name, draws[name], weights) for name in moved}
        most = max(LARGEST_MISSED_SHARE, 2 * self._pool.log_z_error)
        if sum(missed.values()) <= most:
            smooth = {name: draws[name] for name in moved if name not in self._discrete}
            if place := self._scanner.rise(smooth):
                reason = f"the likelihood rises again beyond the draws ({place})"
                return replace(result, reason=reason)
            for name in () if self._pool.tempering else smooth:
                missed[name] = max(missed[name], self._scanner.share_beyond(name, smooth[name]))
        if sum(missed.values()) > most:
            worst = max(missed, key=missed.__getitem__)
            return replace(result, reason=f"the prior of {worst} has mass where no draws are")
        return result.widened(sum(missed.values()))

    def _beyond_joint_prior(self, draws: Parameters, moved: list[str]) -> str:
        """A factor of several parameters whose new draws lie where its stored ones were too rare.

        No marginal need show that, as when a correlation changes.
        """
        prior = self._stored.prior
        if all(len(f.names) == 1 or set(f.names).isdisjoint(moved) for f in prior.factors):
            return ""  # Spare a large grid the cost of resolving conditional priors.
        for (factor, at_new), (_, at_own) in zip(
            prior.resolved(draws), prior.resolved(self._stored_draws), strict=True
        ):
            if len(factor.names) > 1 and not set(factor.names).isdisjoint(moved):
                least = np.quantile(_log_density(factor, at_own, self._stored_draws), 0.01)
                if np.mean(_log_density(factor, at_new, draws) < least - 1) > _MOST_BEYOND:
                    return factor.label
        return ""

    def _missed_share(self, name: str, draws: Array, weights: Array) -> float:
        """The share of Z that the pool may lack, given the new prior's draws of one parameter."""
        if name in self._discrete:  # One value says nothing of the likelihood at the next.
            return float(np.isin(draws, self._pool.parameters[name], invert=True).sum() > 1)
        return self._gaps(name, draws.astype(float).tobytes()).missed_share(weights)

    def _find_gaps(self, name: str, draws: bytes) -> Gaps:
        return Gaps(*self._sorted(name), np.sort(np.frombuffer(draws)))

    def _sort(self, name: str) -> tuple[Array, Array, float]:
        values = self._pool.parameters[name]
        order = np.argsort(values)
        return values[order], order, float(values @ normalised(self._pool.log_weight))

    def _log_ratio(self, new: Model, moved: list[str]) -> tuple[Array, float]:
        parameters = self._pool.parameters
        log_ratio = np.zeros(len(self._pool.log_weight))
        for factor, prior in new.prior.resolved(parameters):
            # Equal quantiles prove a continuous prior unchanged, unless it is conditional.
            if factor.conditional or prior.discrete or not set(factor.names).isdisjoint(moved):
                with np.errstate(invalid="ignore"):
                    density = _log_density(factor, prior, parameters)
                    log_ratio += density - self._stored_densities[factor.names]
        log_ratio[np.isnan(log_ratio) | ~new.allows(parameters)] = -np.inf
        (old_mass, old_error), (new_mass, new_error) = self._stored_mass, _log_mass(new)
        if old_mass == new_mass:
            return log_ratio, 0.0
        return log_ratio + (old_mass - new_mass), float(np.hypot(old_error, new_error))

    def _same_likelihood(self, new: Model) -> bool:
        points, expected = self._landmarks
        try:
            return np.allclose(log_likelihood(new, points), expected, rtol=1e-9, atol=1e-7)
        except ModelError:
            return False

    @cached_property
    def _landmarks(self) -> tuple[Parameters, Array]:
        """The draws at which a change of likelihood would show, and the stored model's ln L.

        They are the best one, each parameter's extremes (which any new cut would reach), and the
        nearest ones of zero likelihood (which a looser cut would reach first).
        """
        pool = self._pool
        best = pool.log_likelihood.argmax()
        chosen, finite = [best], np.isfinite(pool.log_likelihood)
        inside = np.flatnonzero(finite)
        excluded = np.flatnonzero(~finite & self._stored.allows(pool.parameters))
        for values in pool.parameters.values():
            low, high = inside[values[inside].argmin()], inside[values[inside].argmax()]
            chosen += [low, high]
            for distance in (values[low] - values[excluded], values[excluded] - values[high]):
                if (distance > 0).any():
                    chosen.append(excluded[np.where(distance > 0, distance, np.inf).argmin()])
        if len(excluded):
            columns = pool.parameters.values()
            spread = sum(((v[excluded] - v[best]) / (v.std() or 1)) ** 2 for v in columns)
            chosen += excluded[np.argsort(spread)[:4]].tolist()
        points = select(pool.parameters, np.unique(chosen))
        return points, log_likelihood(self._stored, points)

    def _transform_changed(self, new: Model, draws: Parameters, moved: list[str]) -> bool:
        """Whether a factor that lacks a density in either model has changed."""
        if self._stored.prior.has_density and new.prior.has_density:
            return False
        factors = self._stored.prior.resolved(self._stored_draws), new.prior.resolved(draws)
        return any(
            old.has_density != other.has_density
            or not (old.has_density or set(factor.names).isdisjoint(moved))
            for (factor, old), (_, other) in zip(*factors, strict=True)
        )

    @cached_property
    def _stored_mass(self) -> tuple[float, float]:
        return _log_mass(self._stored)


def prior_draws(model: Model) -> dict[str, Array]:
    """The same evenly spread quantiles of any prior, before its constraint."""
    return model.prior.transform(_quantiles(model.prior.dimension))


@cache
def _quantiles(dimension: int) -> Array:
    z = ndtri((np.arange(_PRIOR_DRAWS) + 0.5) / _PRIOR_DRAWS)
    z[[0, -1]] = -4.5, 4.5  # These find the edges of a bounded prior.
    return np.random.default_rng(0).permuted(np.tile(z[:, None], dimension), axis=0)


def same_beyond_transform(stored: Model, new: Model, posterior: Parameters) -> bool:
    """False if the priors differ, and either is more than its transform."""
    if stored.transform_is_prior and new.transform_is_prior:
        return True
    places = select(posterior, slice(None, None, count_draws(posterior) // _PRIOR_DRAWS + 1))
    return all(
        np.array_equal(stored.log_prior(draws), new.log_prior(draws))
        for draws in (places, prior_draws(stored), prior_draws(new))
    )


def supported(model: Model, draws: Parameters) -> Array:
    return (model.prior.log_density(draws) > -np.inf) & model.allows(draws)


def _log_density(factor: Factor, prior: Prior, parameters: Parameters) -> Array:
    with np.errstate(all="ignore"):
        return prior.log_density(np.column_stack([parameters[name] for name in factor.names]))


def _log_mass(model: Model) -> tuple[float, float]:
    # The same random numbers serve every model, so that equal priors cancel exactly.
    return log_mass(model.prior, model.constraint, _MASS_PRECISION, np.random.default_rng(0))
