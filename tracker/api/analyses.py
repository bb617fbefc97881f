"""What needs a chain. Sweeps, forecasts and significance tests are stored with their study."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from runners import ModelError, Settings
from runners.arrays import Array
from tracker import style
from tracker.analysis import diagnose as checks
from tracker.analysis.forecast.forecasting import forecast as find_forecast
from tracker.analysis.posterior import Posterior
from tracker.analysis.significance.assessment import significance as find_significance
from tracker.analysis.sweep.sweeping import sweep as find_sweep
from tracker.api.answers import Study, view_of
from tracker.api.recording import record_analysis
from tracker.datasets.dataset import Dataset
from tracker.errors import TrackerError
from tracker.execution.executors import open_executor
from tracker.execution.mapping import map_on
from tracker.execution.study import run_specifications
from tracker.figures.catalogue import analysis_figure
from tracker.mirror.loading import load_chain
from tracker.queries import StudyView, require_trusted
from tracker.queries.provenance import warn_of_provenance
from tracker.sheets.analyses import forecast_result, significance_result, sweep_result
from tracker.store.records import AnalysisRecord, RunRecord
from tracker.store.runs import get_run
from tracker.studies.names import ModelName
from tracker.studies.specification import RunSpecification, specify


def draws(study: Study, model: str, size: int, dataset: str | None, seed: int) -> dict[str, Array]:
    view = view_of(study)
    cell = view.cell(model, dataset)
    require_trusted(cell)
    warn_of_provenance([cell])
    samples = load_chain(view.workspace, cell.runs[0]).pool
    return samples.posterior_draws(size, np.random.default_rng(seed), derived=True)


def sweep(
    study: Study,
    a: str,
    b: str,
    vary: Mapping[str, str | Iterable[Any]],
    *,
    model_file: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **options: Any,
) -> AnalysisRecord:
    view = view_of(study, model_file)
    run_at = partial(_run_at, view, jobs=jobs, scheduler=scheduler, progress=progress)
    found = find_sweep(view, a, b, vary, run_at, **options)
    result = sweep_result(found)
    return record_analysis(view, "sweep", found.request, result, found.cells, found.run_ids)


def forecast(
    study: Study, *arguments: Any, model_file: Path | None = None, **options: Any
) -> AnalysisRecord:
    view = view_of(study, model_file)
    found = find_forecast(view, *arguments, **options)
    return record_analysis(view, "forecast", found.request, forecast_result(found), found.cells)


def significance(
    study: Study,
    a: str,
    b: str,
    *,
    model_file: Path | None = None,
    figure: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> AnalysisRecord:
    """`figure` is a file for the histogram. `jobs` and `scheduler` are as for `run_study`."""
    view = view_of(study, model_file)
    with closing(open_executor(jobs, scheduler)) as executor:
        found = find_significance(view, a, b, map_batches=partial(map_on, executor), **options)
    result = significance_result(found)
    record = record_analysis(
        view, "significance", found.request, result, found.cells, inputs=found.inputs
    )
    if figure:
        style.save(analysis_figure(record.kind, record.result), figure)
        view.workspace.note_output(figure)
    return record


def diagnose(
    study: Study, *arguments: Any, model_file: Path | None = None, **options: Any
) -> dict[str, checks.Check]:
    return checks.diagnose(view_of(study, model_file), *arguments, **options)


def _run_at(
    view: StudyView, wanted: Sequence[tuple[Posterior, str, Mapping[str, Any]]], **options: Any
) -> list[tuple[RunRecord, bool]]:
    specifications = [specification_of(view, *each) for each in wanted]
    outcome = run_specifications(view.workspace, view.record, specifications, **options)
    runs = (get_run(view.workspace.store, run_id) for run_id in outcome.run_ids)
    return [(run, run.id in outcome.computed or run.status == "failed") for run in runs]


def specification_of(
    view: StudyView, stored: Posterior, prior_name: str, hyperparameters: Mapping[str, Any]
) -> RunSpecification:
    cell, settings = stored.cell, Settings(**view.record.settings)
    dataset = Dataset.of(cell.dataset, stored.data, cell.simulated, cell.configuration.credit)
    name = ModelName(cell.hypothesis, cell.error_model, prior_name)
    try:
        return specify(view.source, dataset, name, hyperparameters, settings, stored.run.seed or 0)
    except ModelError as error:
        raise TrackerError(f"{cell.label} at {prior_name}: {error}") from error
