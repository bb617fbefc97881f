"""A model as the sampler sees it: in latent coordinates z, whose prior is standard normal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.errors import ModelError
from runners.evaluator.caller import Caller, Purpose
from runners.evaluator.charts import Charts
from runners.evaluator.visited import Visited
from runners.model import Model

_STRAY = 8  # Standard deviations beyond which a prior holds less than a float can add to 1
_LOST = 100  # Beyond so many, a batch is astray as a whole.


@dataclass
class Evaluator:
    """
    Attributes:
        calls: the number of draws that the likelihood has been called at.
        visited: if there is one, it gets every point that is evaluated by its coordinates.
        refused: whether an `allowance` has turned calls away since it began.
    """

    caller: Caller
    charts: Charts
    calls: int = 0
    visited: Visited | None = None
    refused: bool = False
    _last_call: float = np.inf

    @classmethod
    def of(cls, model: Model, caller: Caller | None = None) -> "Evaluator":
        """For calls that are no part of a run."""
        return cls(caller or Caller(model), Charts.plain(model.prior.dimension))

    @property
    def model(self) -> Model:
        return self.caller.model

    @property
    def dimension(self) -> int:
        return self.model.prior.dimension

    def parameters(self, z: Array) -> dict[str, Array]:
        return self.model.prior.transform(self.charts.to_prior(z), self.charts.centres)

    def allows(self, z: Array) -> Array:
        """Whether each point (n, d) is real and meets the constraint. It takes no calls."""
        real = np.asarray(np.isfinite(z).all(axis=1))
        if self.model.constrained and real.any():
            real[real] = self.model.allows(self.parameters(z[real]))
        return real

    def locate(self, z: Array, values: Parameters) -> Array:
        """Points z, moved so that the named parameters have these values; NaN outside the prior."""
        charts = self.charts
        return charts.from_prior(
            self.model.prior.locate(charts.to_prior(z), values, charts.centres)
        )

    def own(self, z: Array) -> Array:
        """Points (n, d) in the model's own parameters. A column that has none stays as it is."""
        parameters, columns = self.parameters(z), enumerate(self.model.prior.coordinates)
        return np.column_stack([parameters[name] if name else z[:, i] for i, name in columns])

    def locate_own(self, z: Array, values: Mapping[int, Array]) -> Array:
        """As `locate`, from some columns of `own`."""
        z, named = z.copy(), {}
        for column, each in values.items():
            if name := self.model.prior.coordinates[column]:
                named[name] = each
            else:
                z[:, column] = each
        return self.locate(z, named)

    def use(self, charts: Charts) -> Callable[[Array], Array]:
        """Change to other charts. Returns the map from the old coordinates to the new."""
        change = partial(self.charts.converted, new=charts, prior=self.model.prior)
        self.charts = charts
        if self.visited:
            z, log_likelihood = self.visited.take()
            self.visited.add(change(z), log_likelihood)
        return change

    def log_likelihood(self, z: Array, purpose: Purpose = "strict") -> Array:
        """ln L at coordinates of shape (..., dimension). A point of NaN is void, and gives −inf."""
        flat = z.reshape(-1, self.dimension)
        try:
            return self._at_coordinates(flat, purpose).reshape(z.shape[:-1])
        except ModelError:
            # A stray proposal can lie where neither prior nor posterior has mass, such as at a σ
            # that rounds to zero. A model need not be defined there.
            reach = np.nan_to_num(np.abs(flat).max(axis=1))
            stray = reach > np.clip(1.5 * np.median(reach), _STRAY, _LOST)
            if not stray.any():
                raise
        values = np.empty(len(flat))
        values[~stray] = self._at_coordinates(flat[~stray], purpose)
        values[stray] = self.explore(flat[stray])
        return values.reshape(z.shape[:-1])

    def explore(self, z: Array) -> Array:
        """ln L at points (n, dimension), or −inf where the model fails.

        Searches go to extremes that hold no prior mass, where a model may fairly break down.
        """
        try:
            return self._at_coordinates(z, "lenient")
        except ModelError:  # From a prior or the constraint
            if len(z) == 1:
                return np.array([-np.inf])
            return np.concatenate([self.explore(half) for half in np.array_split(z, 2)])

    def record(self, parameters: Parameters, log_likelihood: Array, z: Array | None = None) -> None:
        """Add to `visited` draws that were evaluated by their parameters, if inside the prior.

        Their coordinates z, if known, serve for a prior that is hard to invert.
        """
        if self.visited:
            if z is None or self.model.prior.invertible:
                z = self.locate(np.zeros((len(log_likelihood), self.dimension)), parameters)
            possible = np.isfinite(z).all(axis=1) & np.isfinite(log_likelihood)
            factors = self.model.log_factor(select(parameters, possible))
            self.visited.add(z[possible], log_likelihood[possible] + factors)

    def log_correction(self, z: Array) -> Array:
        """What ln L at points (n, d) has had added, for a prior that is not normal in z."""
        if (prior := self.model.prior.unconstrained) is None:
            return np.zeros(len(z))
        return prior.log_correction(self.charts.to_prior(z), self.charts.centres)

    def log_likelihood_of(
        self, parameters: Parameters, where: Array | bool = True, purpose: Purpose = "strict"
    ) -> Array:
        """ln L of draws; −inf, with no call, outside `where` and the model's constraint."""
        inside = self.model.allows(parameters) & where
        values, count = np.full(len(inside), -np.inf), int(inside.sum())
        if self.calls + count > self._last_call:
            self.refused = True
        elif count:
            self.calls += count
            draws = parameters if inside.all() else select(parameters, inside)
            values[inside] = self.caller(draws, purpose)
        return values

    @contextmanager
    def allowance(self, calls: float) -> Iterator[None]:
        """Within it, a batch that would pass `calls` more gives −inf, which ends any search."""
        self._last_call, self.refused = self.calls + calls, False
        try:
            yield
        finally:
            self._last_call = np.inf

    def _at_coordinates(self, z: Array, purpose: Purpose) -> Array:
        real = np.isfinite(z).all(axis=1)
        values = np.full(len(z), -np.inf)
        if real.any():
            points = z if real.all() else z[real]
            parameters = self.parameters(points)
            if self.model.transform_is_prior:
                values[real] = self.log_likelihood_of(parameters, purpose=purpose)
            else:  # The rest of the prior is sampled as if it were part of the likelihood.
                rest = self.model.log_factor(parameters) + self.log_correction(points)
                values[real] = rest + self.log_likelihood_of(parameters, rest > -np.inf, purpose)
        if self.visited:
            self.visited.add(z, values)
        return values
