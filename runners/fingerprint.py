"""Telling whether a model, or what it explains, is what it was.

Computed floats differ between processors, so these are compared with a tolerance, not hashed.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from runners.arrays import Array
from runners.errors import ModelError
from runners.evaluator import Evaluator
from runners.evaluator.validation import validate
from runners.model import Model
from runners.priors.constraint import allowed


@dataclass(frozen=True)
class Probe:
    """A model's ln prior and ln L at a few fixed draws from its prior. None stands for −inf."""

    points: dict[str, list[float]]
    log_prior: list[float | None]
    log_likelihood: list[float | None]

    @classmethod
    def of(cls, model: Model) -> "Probe":
        """Raises `ModelError` if the model is unusable."""
        points, log_likelihood = validate(Evaluator.of(model))
        listed = {name: values.tolist() for name, values in points.items()}
        return cls(listed, _listed(_log_prior(model, points)), _listed(log_likelihood))

    def same_prior(self, model: Model) -> bool:
        return self._same_names(model) and _close(_log_prior(model, self._points), self.log_prior)

    def same_likelihood(self, model: Model) -> bool:
        """Whether ln L is unchanged at those of the points that the model's prior allows."""
        if not self._same_names(model):
            return False
        inside = np.isfinite(_log_prior(model, self._points))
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
class Observed:
    """What a likelihood is a density of: the values (by a few sums), their unit, and its power."""

    size: int
    unit: str
    power: float
    sums: list[float]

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


def _log_prior(model: Model, points: dict[str, Array]) -> Array:
    return np.where(allowed(model.constraint, points), model.prior.log_density(points), -np.inf)


def _listed(values: Array) -> list[float | None]:
    return [float(value) if np.isfinite(value) else None for value in values]


def _close(values: Array, stored: list[float | None]) -> bool:
    values = np.where(np.isfinite(values), values, -np.inf)
    expected = [-np.inf if value is None else value for value in stored]
    return bool(np.allclose(values, expected, rtol=1e-9, atol=1e-7))
