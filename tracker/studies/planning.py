"""From a study to its runs. Everything is checked here, before anything runs."""

import itertools
import logging
from dataclasses import dataclass, fields, replace

import pandas as pd
from pydantic import ConfigDict, create_model

from runners import ModelError, Settings
from tracker.datasets.dataset import Dataset
from tracker.errors import TrackerError, unknown
from tracker.hashing import digest
from tracker.studies.loading import load_table
from tracker.studies.source import ProblemSource, find_source
from tracker.studies.specification import RunSpecification, specify
from tracker.studies.study import DatasetEntry, Study
from tracker.validation import validate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """Two specifications share a key where their priors differ only in what the model ignores."""

    study: Study
    source: ProblemSource
    datasets: list[Dataset]
    specifications: list[RunSpecification]

    @property
    def definition(self) -> str:
        """A hash of the runs that the study asks for, under the names that it gives them."""
        return digest(sorted((s.dataset.name, s.prior, s.key) for s in self.specifications))


def plan(study: Study) -> Plan:
    settings = _settings(study)
    source = find_source(study.problem, study.folder)
    _check_names(study, source)
    datasets, configurations = [], []
    for entry in study.datasets or [None]:
        found = _plan_dataset(study, source, settings, entry)
        datasets.append(found[0].dataset)
        configurations += found
    _check_hyperparameters(study, configurations)
    runs = [replace(each, seed=seed) for each in configurations for seed in study.seeds]
    return Plan(study, source, datasets, runs)


def _settings(study: Study) -> Settings:
    declared: dict = {field.name: (field.type, field.default) for field in fields(Settings)}
    schema = create_model("Sampler", __config__=ConfigDict(allow_inf_nan=False), **declared)
    try:
        return Settings(**validate(schema, study.sampler, "sampler.").model_dump())
    except (TrackerError, ModelError) as error:
        raise TrackerError(f"{study.path.name}: {error}") from error


def _check_names(study: Study, source: ProblemSource) -> None:
    problem = source.load()
    if problem.error_models and study.error_models == [""]:
        raise TrackerError(
            f"{study.path.name} needs error models, as in "
            f'error_models = ["{problem.error_models[0]}"].'
        )
    for kind, names, valid in (
        ("hypothesis", study.hypotheses, problem.hypotheses),
        ("error model", filter(None, study.error_models), problem.error_models),
    ):
        for name in names:
            if valid is not None and name not in valid:
                raise unknown(kind, name, valid)


def _plan_dataset(
    study: Study, source: ProblemSource, settings: Settings, entry: DatasetEntry | None
) -> list[RunSpecification]:
    def configure(table: pd.DataFrame | None) -> list[RunSpecification]:
        dataset = Dataset.of(entry.label if entry else "", table)
        return [
            specify(source, dataset, hypothesis, error_model, prior, values, settings, 0)
            for (prior, values), error_model, hypothesis in itertools.product(
                study.priors.items(), study.error_models, study.hypotheses
            )
        ]

    return configure(load_table(entry, source.load()) if entry else None)


def _check_hyperparameters(study: Study, configurations: list[RunSpecification]) -> None:
    for prior, values in study.priors.items():
        read = {
            name: None for c in configurations if c.prior == prior for name in c.hyperparameters
        }
        for name in values:
            if name not in read:
                raise TrackerError(
                    f"[priors.{prior}]: {unknown('hyperparameter', name, read)} "
                    "Those are all that this study's models read."
                )
