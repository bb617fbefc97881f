"""A model as the sampler sees it: in latent coordinates z, whose prior is standard normal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.errors import ModelError
from runners.evaluator.calls import lenient_log_likelihood, log_likelihood
from runners.evaluator.charts import Charts
from runners.evaluator.journal import Journal
from runners.model import Model
from runners.priors.constraint import allowed

_STRAY = 8  # Standard deviations beyond which a prior holds less than a float can add to 1
_LOST = 100  # Beyond so many, a batch is astray as a whole.


@dataclass
class Evaluator:
    """
    Attributes:
        calls: the number of draws that the likelihood has been called at.
        journal: if there is one, it gets every point that is evaluated by its coordinates.
        refused: whether an `allowance` has turned calls away since it began.
    """

    model: Model
    charts: Charts
    calls: int = 0
    journal: Journal | None = None
    refused: bool = False
    _last_call: float = np.inf

    @classmethod
    def of(cls, model: Model, journal: Journal | None = None) -> "Evaluator":
        return cls(model, Charts.plain(model.prior.dimension), journal=journal)

    @property
    def dimension(self) -> int:
        return self.model.prior.dimension

    def parameters(self, z: Array) -> dict[str, Array]:
        return self.model.prior.transform(self.charts.to_prior(z), self.charts.centres)

    def locate(self, z: Array, values: Parameters) -> Array:
        """Points z, moved so that the named parameters have these values; NaN outside the prior."""
        charts = self.charts
        return charts.from_prior(
            self.model.prior.locate(charts.to_prior(z), values, charts.centres)
        )

    def use(self, charts: Charts) -> Callable[[Array], Array]:
        """Change to other charts. Returns the map from the old coordinates to the new."""
        change = partial(self.charts.converted, new=charts, prior=self.model.prior)
        self.charts = charts
        if self.journal:
            z, log_likelihood = self.journal.take()
            self.journal.add(change(z), log_likelihood)
        return change

    def log_likelihood(self, z: Array) -> Array:
        """ln L at coordinates of shape (..., dimension). A point of NaN is void, and gives −inf."""
        flat = z.reshape(-1, self.dimension)
        try:
            return self._at_coordinates(flat, lenient=False).reshape(z.shape[:-1])
        except ModelError:
            # A stray proposal can lie where neither prior nor posterior has mass, such as at a σ
            # that rounds to zero. A model need not be defined there.
            reach = np.nan_to_num(np.abs(flat).max(axis=1))
            stray = reach > np.clip(1.5 * np.median(reach), _STRAY, _LOST)
            if not stray.any():
                raise
        values = np.empty(len(flat))
        values[~stray] = self._at_coordinates(flat[~stray], lenient=False)
        values[stray] = self.explore(flat[stray])
        return values.reshape(z.shape[:-1])

    def explore(self, z: Array) -> Array:
        """ln L at points (n, dimension), or −inf where the model fails.

        Searches go to extremes that hold no prior mass, where a model may fairly break down.
        """
        try:
            return self._at_coordinates(z, lenient=True)
        except ModelError:  # From a prior or the constraint
            if len(z) == 1:
                return np.array([-np.inf])
            return np.concatenate([self.explore(half) for half in np.array_split(z, 2)])

    def record(self, parameters: Parameters, log_likelihood: Array) -> None:
        """Journal draws that were evaluated by their parameters, if they lie inside the prior."""
        if self.journal:
            z = self.locate(np.zeros((len(log_likelihood), self.dimension)), parameters)
            self.journal.add(z, np.where(np.isfinite(z).all(axis=1), log_likelihood, -np.inf))

    def log_likelihood_of(
        self, parameters: Parameters, where: Array | bool = True, lenient: bool = False
    ) -> Array:
        """ln L of draws; −inf, with no call, outside `where` and the model's constraint."""
        inside = allowed(self.model.constraint, parameters) & where
        values, count = np.full(len(inside), -np.inf), int(inside.sum())
        if self.calls + count > self._last_call:
            self.refused = True
        elif count:
            self.calls += count
            call = lenient_log_likelihood if lenient else log_likelihood
            values[inside] = call(
                self.model, parameters if inside.all() else select(parameters, inside)
            )
        return values

    @contextmanager
    def allowance(self, calls: float) -> Iterator[None]:
        """Within it, a batch that would pass `calls` more gives −inf, which ends any search."""
        self._last_call, self.refused = self.calls + calls, False
        try:
            yield
        finally:
            self._last_call = np.inf

    def _at_coordinates(self, z: Array, lenient: bool) -> Array:
        real = np.isfinite(z).all(axis=1)
        values = np.full(len(z), -np.inf)
        if real.any():
            points = z if real.all() else z[real]
            values[real] = self.log_likelihood_of(self.parameters(points), lenient=lenient)
        if self.journal:
            self.journal.add(z, values)
        return values
