"""The commands as functions, for notebooks and scripts.

`study` is what a command takes: a study file, or a built-in or stored study's name. `options` are
those of the function that each one names. What a command prints under its table is in the
DataFrame's `attrs["notes"]`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame

from runners import estimate_evidence
from tracker import queries
from tracker.errors import TrackerError
from tracker.identity.opening import open_study
from tracker.queries.provenance import warn_of_provenance

StudyName = str | Path

evidence = estimate_evidence
runs = queries.list_runs


def run(
    study: StudyName,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    keep: bool = False,
) -> DataFrame:
    """Run what a study lacks, and return its table. If a run fails, the rest are finished first."""
    from tracker.execution import run_study
    from tracker.studies import load_study

    outcome = run_study(load_study(study), jobs, scheduler, progress=progress, keep=keep)
    if outcome.failed:
        raise TrackerError(
            f"{len(outcome.failed)} of {len(set(outcome.run_ids))} runs failed, and "
            f"`tracker.table` has the rest. The first: {outcome.failed[0].error}"
        )
    return table(study)


def table(study: StudyName, **options: Any) -> DataFrame:
    """The evidence table. See `tracker.queries.evidence_table`."""
    return queries.evidence_table(open_study(study), **options)


def verdict(study: StudyName, a: str, b: str, **options: Any) -> DataFrame:
    """ln B of model `a` over model `b`. See `tracker.queries.verdict`."""
    return queries.verdict(open_study(study), a, b, **options)


def draws(
    study: StudyName, model: str, size: int = 4000, *, dataset: str | None = None, seed: int = 1
) -> DataFrame:
    """Equally weighted draws from a model's stored posterior, a column for each parameter."""
    from tracker.mirror.loading import load_chain

    view = open_study(study)
    cell = view.cell(model, dataset)
    queries.require_trusted(cell)
    warn_of_provenance([cell])
    pool = load_chain(view.workspace, cell.runs[0]).pool
    return DataFrame(pool.posterior_draws(size, np.random.default_rng(seed)))


def sweep(
    study: StudyName,
    a: str,
    b: str,
    vary: Mapping[str, Sequence[float] | str],
    *,
    model_file: Path | None = None,
    **options: Any,
) -> DataFrame:
    """ln B against one or two hyperparameters. See `tracker.analysis.sweep.sweep`."""
    from tracker.analysis.sweep import sweep

    return sweep(open_study(study, model_file=model_file), a, b, vary, **options)


def forecast(
    study: StudyName,
    a: str,
    b: str,
    designs: Sequence[Any] = (),
    *,
    model_file: Path | None = None,
    **options: Any,
) -> DataFrame:
    """The ln B to expect from new observations. See `tracker.analysis.forecast.forecast`."""
    from tracker.analysis.forecast import forecast

    return forecast(open_study(study, model_file=model_file), a, b, designs, **options)


def significance(
    study: StudyName, a: str, b: str, *, model_file: Path | None = None, **options: Any
) -> DataFrame:
    """How often data simulated under `b` fit `a` as well. See `tracker.analysis.significance`."""
    from tracker.analysis.significance.assessment import significance

    return significance(open_study(study, model_file=model_file), a, b, **options)


def diagnose(
    study: StudyName,
    a: str | None = None,
    b: str | None = None,
    *,
    model_file: Path | None = None,
    **options: Any,
) -> dict[str, DataFrame]:
    """Tables of checks on one model, or on a Bayes factor. See `tracker.analysis.diagnose`."""
    from tracker.analysis.diagnose import diagnose

    return diagnose(open_study(study, model_file=model_file), a, b, **options)
