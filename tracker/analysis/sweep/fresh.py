"""The few tracked runs that a sweep makes for itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from runners import ModelError, Settings
from tracker.analysis.sweep.evidences import Evidences
from tracker.analysis.sweep.placement import next_point
from tracker.analysis.sweep.ranges import Point, describe
from tracker.datasets.dataset import Dataset
from tracker.errors import TrackerError
from tracker.execution.study import run_specifications
from tracker.store.records import RunRecord
from tracker.store.runs import get_run
from tracker.studies import ModelName, RunSpecification, specify


@dataclass(frozen=True)
class FreshRuns:
    """How many runs a sweep may make, and where. `made` collects them."""

    most: int
    jobs: int | None
    scheduler: str | None
    progress: bool
    made: list[RunRecord] = field(default_factory=list)

    def support(self, sides: Sequence[Evidences], points: Sequence[Point]) -> None:
        """Runs at one point after another: each may spare the next."""
        while lacking := [point for point in points if not _supported(sides, point)]:
            served = [point for point in points if _supported(sides, point)]
            budget = self.most - len(self.made)
            if not budget or (point := next_point(sides, lacking, served, budget)) is None:
                return
            self._run([side for side in sides if not side.at(point).estimate.reliable], point)

    def _run(self, sides: Sequence[Evidences], point: Point) -> None:
        view = sides[0].view
        outcome = run_specifications(
            view.workspace,
            view.record,
            [_specification(side, point) for side in sides],
            self.jobs,
            self.scheduler,
            progress=self.progress,
        )
        for side, run_id in zip(sides, outcome.run_ids, strict=True):
            run, target = get_run(view.workspace.store, run_id), side.at(point)
            target.was_run = True
            if (run.id in outcome.computed or run.status == "failed") and run not in self.made:
                self.made.append(run)
            if run.status == "finished" and run.trusted:
                side.add(run)
            else:
                state = "is untrusted" if run.status == "finished" else f"is marked {run.status}"
                target.estimate = replace(target.estimate, reason=f"its own run, {run.id}, {state}")


def _supported(sides: Sequence[Evidences], point: Point) -> bool:
    return all(side.at(point).estimate.reliable for side in sides)


def _specification(side: Evidences, point: Point) -> RunSpecification:
    cell, run = side.cell, side.posterior.run
    used, prior = side.at(point).used, side.hyperparameters(point)
    name = describe({name: value for name, value in prior.items() if name in used})
    labels = cell.configuration.simulated, cell.configuration.credit
    try:
        return specify(
            side.view.source,
            Dataset.of(cell.dataset, side.posterior.data, *labels),
            ModelName(cell.hypothesis, cell.error_model, name),
            prior,
            Settings(**side.view.record.settings),
            run.seed or 0,
        )
    except ModelError as error:
        raise TrackerError(f"{cell.label} at {describe(point)}: {error}") from error
