"""Telling whether a model, or what it explains, is what it was.

Computed floats differ between processors, so these are compared with a tolerance, not hashed.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from runners.arrays import Array, normalised, resample, select
from runners.errors import ModelError
from runners.evaluator import Evaluator
from runners.evaluator.caller import Caller
from runners.evaluator.derived import derive
from runners.evaluator.validation import fixed_draws, validate
from runners.model import Model
from runners.result import Result
from runners.samples import Samples

_POSTERIOR_DRAWS = 32
_SHARE_OF_ERROR = 0.1  # A shift in ln Z below this share of its error changes no verdict.
_LEAST_TOLERANCE = 1e-6  # For an exact value, which states no error.
_ROUNDING = 1e-13  # Of a sum of many terms, on another processor.
_NEGLIGIBLE = 12  # A density this far below the posterior's usual one, in ln, adds nothing to Z.


@dataclass(frozen=True)
class Probe:
    """A model's ln prior and ln L at a few fixed draws from its prior. None stands for −inf."""

    points: dict[str, list[float]]
    log_prior: list[float | None]
    log_likelihood: list[float | None]

    @classmethod
    def of(cls, model: Model) -> "Probe":
        """Raises `ModelError` if the model is unusable."""
        return cls.by(Evaluator.of(model))

    @classmethod
    def by(cls, evaluator: Evaluator) -> "Probe":
        points, log_likelihood = validate(evaluator)
        listed = {name: values.tolist() for name, values in points.items()}
        return cls(listed, _listed(evaluator.model.log_prior(points)), _listed(log_likelihood))

    def highest(self, count: int) -> "Probe":
        """At so many of its points."""
        best = np.argsort(-_unlisted(self.log_likelihood))[:count]
        points = {name: values[best].tolist() for name, values in self._points.items()}
        return Probe(points, *([v[i] for i in best] for v in (self.log_prior, self.log_likelihood)))

    def measured(self, model: Model) -> "Probe":
        """With ln L from this model."""
        inside = model.log_factor(self._points) > -np.inf
        values = Evaluator.of(model).log_likelihood_of(self._points, inside)
        return replace(self, log_likelihood=_listed(values))

    def same_prior(self, model: Model) -> bool:
        if not (self._same_names(model) and _close(model.log_prior(self._points), self.log_prior)):
            return False
        if model.prior.has_density:
            return True
        # With no density to compare, the transform must still give these points.
        own, drawn = (np.column_stack([*p.values()]) for p in (self._points, fixed_draws(model)[1]))
        same = np.isclose(own[:, None], drawn, rtol=1e-9, atol=1e-9 * drawn.std(axis=0))
        return bool(same.all(axis=2).any(axis=1).all())

    def same_likelihood(self, model: Model) -> bool:
        """Whether ln L is unchanged at those of the points that the model's prior allows."""
        if not self._same_names(model):
            return False
        inside = np.isfinite(model.log_prior(self._points))
        inside &= np.array([value is not None for value in self.log_prior])
        # A narrower prior may allow none of them; the likelihood may still be defined there.
        inside = inside if inside.any() else ~inside
        try:
            values = Evaluator.of(model).log_likelihood_of(self._points, inside)
        except ModelError:
            return False
        return _close(values[inside], [self.log_likelihood[i] for i in np.flatnonzero(inside)])

    def matches(self, model: Model) -> bool:
        return self.same_prior(model) and self.same_likelihood(model)

    def to_json(self) -> dict[str, Any]:
        # Pairs, because PostgreSQL's JSON need not keep the order of keys.
        return asdict(self) | {"points": [list(pair) for pair in self.points.items()]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Probe":
        return cls(dict(stored["points"]), stored["log_prior"], stored["log_likelihood"])

    @property
    def _points(self) -> dict[str, Array]:
        return {name: np.array(values) for name, values in self.points.items()}

    def _same_names(self, model: Model) -> bool:
        return model.prior.names == list(self.points)


@dataclass(frozen=True)
class PosteriorProbe(Probe):
    """The same at draws from a run's posterior, where its evidence comes from, and around them.

    If ln(prior × L) moves by less than `tolerance` all over the posterior, so does ln Z.

    Attributes:
        draws: how many of the points, the first ones, are from the posterior.
    """

    draws: int
    tolerance: float

    @classmethod
    def of_run(cls, model: Model, result: Result, caller: Caller | None = None) -> "PosteriorProbe":
        """ln L at the draws is the run's own; only the points around them cost calls."""
        samples, rng = result.chain.pool, np.random.default_rng(0)
        size = _POSTERIOR_DRAWS if samples.parameters else 1
        drawn = samples[resample(normalised(samples.log_weight), size, rng)]
        # Whole steps keep a discrete parameter on its values. They show a support that has grown.
        steps = np.resize([1, 3], size // 2)
        around = {k: v[::2] + steps * (v[::2] - v[1::2]) for k, v in drawn.parameters.items()}
        values = np.concatenate(
            [drawn.log_likelihood, _lenient(model, around, caller) if around else []]
        )
        points = {k: np.concatenate([v, around[k]]) for k, v in drawn.parameters.items()}
        noise = next((d.value for d in result.diagnostics if d.name == "solver_noise"), 0.0)
        tolerance = max(_SHARE_OF_ERROR * result.log_z_error, _LEAST_TOLERANCE) + 10 * noise
        listed = {name: column.tolist() for name, column in points.items()}
        return cls(listed, _listed(model.log_prior(points)), _listed(values), size, tolerance)

    def matches(self, model: Model) -> bool:
        if not self._same_names(model):
            return False
        points, stored = self._points, _unlisted(self.log_prior) + _unlisted(self.log_likelihood)
        # In the same batches as at first, since a solver's noise may depend on them.
        parts = [slice(self.draws), slice(self.draws, None)] if points else [slice(None)]
        values = np.concatenate([_lenient(model, select(points, part)) for part in parts])
        return self._agree(values + model.log_prior(points), stored, self.draws)

    def matches_at(self, model: Model, samples: Samples, size: int) -> bool:
        """The same test at `size` of the run's stored draws: most from the posterior, some not."""
        if not (self._same_names(model) and self.points):
            return self.matches(model) and _same_derived(model, samples)
        if not model.prior.has_density or np.isnan(samples.log_prior).any():
            return False  # Stored draws cannot show that a bare transform is unchanged.
        rng, draws = np.random.default_rng(1), size * 3 // 4
        posterior = resample(normalised(samples.log_weight), draws, rng)
        drawn = samples[np.r_[posterior, rng.integers(len(samples.log_weight), size=size - draws)]]
        log_prior = model.log_prior(drawn.parameters)
        if model.constrained or model.log_prior_factor:  # The stored prior is normalised again.
            log_prior += drawn.log_prior[0] - log_prior[0]
        values = _lenient(model, drawn.parameters) + log_prior
        agree = self._agree(values, drawn.log_likelihood + drawn.log_prior, draws)
        return agree and _same_derived(model, drawn[np.arange(draws)])

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "PosteriorProbe":
        return replace(cls(**stored), points=dict(stored["points"]))

    def _agree(self, values: Array, stored: Array, draws: int) -> bool:
        floor = np.median(stored[:draws]) - _NEGLIGIBLE
        values, stored = (np.maximum(each, floor) for each in (values, stored))
        return bool(np.allclose(values, stored, rtol=_ROUNDING, atol=self.tolerance))


@dataclass(frozen=True)
class Observed:
    """What a likelihood is a density of: the values (by a few sums), their unit, and its power.

    Where a model does not say, `assumed` is the identity of the data that it was given.
    """

    size: int
    unit: str
    power: float
    sums: list[float]
    assumed: str = ""

    @classmethod
    def of(cls, model: Model) -> "Observed":
        try:
            values = np.ravel(np.asarray([] if model.observed is None else model.observed, float))
        except (TypeError, ValueError) as error:
            raise ModelError(f"observed must be an array of numbers: {error}") from error
        if not np.isfinite(values).all():
            raise ModelError("observed has missing or infinite values. Leave those rows out.")
        # The order of the rows does not change an evidence. But counts and labels recur so often
        # that, once sorted, different data could look the same.
        if (values != np.rint(values)).any():
            values = np.sort(values)
        rank = np.arange(len(values))
        centred = values - values.mean() if len(values) else values
        waves = [centred @ np.cos(rank * frequency + 1) for frequency in (0.7, 1.3, 2.1, 2.9)]
        sums = [values.sum(), np.abs(centred).sum(), *waves]
        return cls(len(values), model.unit, float(model.power), [float(s) for s in sums])

    def difference(self, other: "Observed") -> str:
        """Why evidences of the two cannot be compared; empty if they can."""
        if self.size != other.size:
            return f"they explain different data ({self.size} and {other.size} observed values)"
        if not self.size and self.assumed and other.assumed not in ("", self.assumed):
            return "they are given different data"
        if self.unit != other.unit:
            units = " and ".join(
                f"'{unit}'" if unit else "none" for unit in (self.unit, other.unit)
            )
            return f"their observed values have different units ({units})"
        tolerance = 1e-10 * self.sums[1] + 1e-13 * abs(self.sums[0])
        if not np.allclose(self.sums, other.sums, rtol=0, atol=tolerance):
            return "they explain different observed values"
        if not np.isclose(self.power, other.power, rtol=1e-12, atol=0):
            powers = f"{self.power:.4g} and {other.power:.4g}"
            return f"their likelihoods are raised to different powers ({powers})"
        return ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Observed":
        return cls(**stored)


def _same_derived(model: Model, samples: Samples) -> bool:
    """The model may have more of them than were stored."""
    now = derive(model, samples.parameters) if samples.derived else {}
    return all(
        name in now and np.allclose(now[name], stored, rtol=1e-6, atol=0, equal_nan=True)
        for name, stored in samples.derived.items()
    )


def _listed(values: Array) -> list[float | None]:
    return [float(value) if np.isfinite(value) else None for value in values]


def _unlisted(values: list[float | None]) -> Array:
    return np.array([-np.inf if value is None else value for value in values])


def _lenient(model: Model, points: dict[str, Array], caller: Caller | None = None) -> Array:
    """ln L; −inf outside the prior, and where the model fails."""
    inside = np.isfinite(model.log_prior(points))
    return Evaluator.of(model, caller).log_likelihood_of(points, inside, "lenient")


def _close(values: Array, stored: list[float | None]) -> bool:
    values = np.where(np.isfinite(values), values, -np.inf)
    return bool(np.allclose(values, _unlisted(stored), rtol=1e-9, atol=1e-7))
