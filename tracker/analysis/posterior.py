"""A stored run's draws, joined again to the model that made them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pandas import DataFrame

from runners import Model
from runners.fingerprint import Probe
from runners.samples import Chain
from tracker.errors import TrackerError
from tracker.mirror.loading import load_chain, load_data
from tracker.problem import Problem
from tracker.queries import Cell, StudyView, require_trusted
from tracker.store.configurations import get_configuration
from tracker.store.records import RunRecord
from tracker.studies import build_model


@dataclass(frozen=True, eq=False)
class Posterior:
    """`hyperparameters` are those that `model` was built with."""

    cell: Cell
    run: RunRecord
    data: DataFrame | None
    chain: Chain
    model: Model
    problem: Problem
    hyperparameters: Mapping[str, Any]

    def rebuild(
        self, data: DataFrame | None = None, hyperparameters: Mapping[str, Any] | None = None
    ) -> Model:
        """The same model on other data, or with some hyperparameters changed."""
        table = self.data if data is None else data
        prior = {**self.hyperparameters, **(hyperparameters or {})}
        return build_model(self.problem, table, self.run.hypothesis, self.run.error_model, prior)[0]


def load_posterior(view: StudyView, cell: Cell, run: RunRecord | None = None) -> Posterior:
    """The posterior of a cell's most precise run, or of `run`: the same model at another prior.

    An untrusted cell, a damaged chain and a model that has changed since the run are refused.
    """
    if run is None:
        require_trusted(cell)
        run, hyperparameters = cell.runs[0], cell.hyperparameters
    else:
        hyperparameters = run.hyperparameters
    problem, data = view.problem, load_data(view.workspace, run)
    model, _ = build_model(problem, data, run.hypothesis, run.error_model, hyperparameters)
    stored = get_configuration(view.workspace.store, run.configuration_id)
    if not Probe.from_json(stored.probe).matches(model):
        raise TrackerError(
            f"The model {cell.label} has changed since run {run.id}: its prior or likelihood now "
            "gives other values, perhaps through a file or library that it uses. Restore that, "
            "or `tracker run` the study again."
        )
    chain = load_chain(view.workspace, run)
    return Posterior(cell, run, data, chain, model, problem, hyperparameters)
