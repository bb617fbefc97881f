"""A cell of the evidence table: one dataset, hypothesis, error model and prior."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from runners.fingerprint import Observed
from tracker.queries.pooling import pool
from tracker.queries.uncertain import Uncertain
from tracker.store.records import CellRecord, RunRecord
from tracker.studies.configuration import Configuration
from tracker.studies.names import ModelName


@dataclass(frozen=True, eq=False)
class Cell:
    """
    Attributes:
        label: the model's name, with its prior unless that is the study's first or default one.
        hyperparameters: those that the study declares under the prior's name.
        runs: those pooled into `log_z`, most precise first. Without any, `log_z` is NaN.
        reason: why the cell is untrusted or has no result; empty if it is trusted.
        remark: what a reader should know of a trusted cell.
        kept: whether it rests on a run that the user kept after an edit.
    """

    dataset: str
    hypothesis: str
    error_model: str
    prior: str
    label: str
    hyperparameters: dict[str, Any]
    configuration: Configuration
    runs: tuple[RunRecord, ...]
    evidence: Uncertain
    reason: str
    remark: str
    kept: bool = False

    @property
    def log_z(self) -> float:
        return self.evidence.value

    @property
    def log_z_error(self) -> float:
        return self.evidence.error

    @property
    def trusted(self) -> bool:
        return not self.reason

    @property
    def outdated(self) -> bool:
        return any(run.outdated for run in self.runs)

    @property
    def simulated(self) -> bool:
        return self.configuration.simulated

    @cached_property
    def observed(self) -> Observed:
        stored = self.configuration.observed
        return Observed.from_json(stored) if stored else Observed(0, "", 1.0, [0.0, 0.0])


def default_prior(names: Sequence[str]) -> str:
    """The prior of a model whose name gives none."""
    return "default" if "default" in names else names[0]


def make_cells(
    records: Sequence[CellRecord], runs: Iterable[RunRecord], settings: Mapping[str, Any]
) -> list[Cell]:
    by_configuration = defaultdict(list)
    for run in runs:
        for configuration_id in {run.configuration_id, run.kept_for}:
            by_configuration[configuration_id].append(run)
    usual = default_prior([record.prior for record in records])
    cells = []
    for record in records:
        pooled = pool(by_configuration[record.configuration.id], settings)
        hypothesis, error_model = record.configuration.hypothesis, record.configuration.error_model
        name = ModelName(hypothesis, error_model, None if record.prior == usual else record.prior)
        cells.append(
            Cell(
                dataset=record.dataset,
                hypothesis=hypothesis,
                error_model=error_model,
                prior=record.prior,
                label=str(name),
                hyperparameters=record.hyperparameters,
                configuration=record.configuration,
                runs=pooled.runs,
                evidence=pooled.evidence or Uncertain(math.nan, {(0, None): math.nan}),
                reason=pooled.reason,
                remark=pooled.remark,
                kept=any(run.configuration_id != record.configuration.id for run in pooled.runs),
            )
        )
    return cells
