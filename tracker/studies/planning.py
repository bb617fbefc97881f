"""From a study to its runs. Everything is checked here, before anything runs."""

import itertools
from dataclasses import dataclass, fields, replace
from functools import partial

import pandas as pd
from pydantic import ConfigDict, create_model

from runners import ModelError, Settings
from tracker.datasets.dataset import Dataset
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError
from tracker.hashing import by_value
from tracker.studies import mistakes
from tracker.studies.loading import load_table
from tracker.studies.names import ModelName
from tracker.studies.own_tables import configure_loaded_table, configure_plain_table
from tracker.studies.source import ProblemSource, find_source
from tracker.studies.specification import RunSpecification, specify
from tracker.studies.study import Study
from tracker.validation import validate


@dataclass(frozen=True)
class Plan:
    """Two specifications share a key where their priors differ only in what the model ignores."""

    study: Study
    source: ProblemSource
    datasets: list[Dataset]
    specifications: list[RunSpecification]


def plan(study: Study) -> Plan:
    settings = _settings(study)
    source = find_source(study.problem, study.folder)
    problem = source.load()
    mistakes.check_declared_names(study, problem)
    if problem.datasets and not study.datasets:
        raise TrackerError(
            f'{study.path.name} needs a [dataset] table, with path = "data.csv" or with '
            f'name = "{next(iter(problem.datasets))}".'
        )

    words = source.words
    groups = [] if study.datasets else [_configure(study, source, settings, "", None)]
    for entry in study.datasets:
        table = load_table(entry, problem)
        configure = partial(_configure, study, source, settings, entry.label)
        if source.files and entry.path and not problem.load:
            layout, names = Layout.of(entry.options), study.hypotheses + study.error_models
            groups.append(configure_plain_table(table, layout, words, names, configure))
        elif source.files:
            groups.append(configure_loaded_table(table, words, configure))
        else:
            groups.append(configure(table))

    configurations = list(itertools.chain.from_iterable(groups))
    mistakes.check_hyperparameters(study, configurations, words)
    if source.files and not any(each.fault for each in configurations):
        mistakes.check_distinct(study, configurations, words.choices)
    runs = [replace(each, seed=seed) for each in configurations for seed in study.seeds]
    return Plan(study, source, [group[0].dataset for group in groups], runs)


def _settings(study: Study) -> Settings:
    declared: dict = {field.name: (field.type, field.default) for field in fields(Settings)}
    schema = create_model("Sampler", __config__=ConfigDict(strict=True), **declared)
    try:
        values = validate(schema, by_value(study.sampler), "sampler.")  # 1e7 is a whole number.
        return Settings(**values.model_dump())
    except (TrackerError, ModelError) as error:
        raise TrackerError(f"{study.path.name}: {error}") from error


def _configure(
    study: Study, source: ProblemSource, settings: Settings, label: str, table: pd.DataFrame | None
) -> list[RunSpecification]:
    """Each hypothesis × error model × prior on one dataset, at the study's first seed."""
    dataset, configurations = Dataset.of(label, table), []
    words = source.words
    for prior, error_model, hypothesis in itertools.product(
        study.priors, study.error_models, study.hypotheses
    ):
        name = ModelName(hypothesis, error_model, prior)
        values, seed = study.priors[prior], study.seeds[0]
        tolerate = partial(mistakes.blames_code, study, name, words)
        try:
            configurations.append(
                specify(
                    source,
                    dataset,
                    hypothesis,
                    error_model,
                    prior,
                    values,
                    settings,
                    seed,
                    tolerate,
                )
            )
        except ModelError as error:
            hint = mistakes.suspect_name(study, name, words, error)
            raise _in_model(study, name, label, f"{error} {hint}") from error
    if all(each.fault for each in configurations):
        raise _in_model(study, configurations[0].model_name, label, configurations[0].fault)
    return configurations


def _in_model(study: Study, name: ModelName, label: str, message: str) -> ModelError:
    name = name if len(study.priors) > 1 else name._replace(prior=None)
    where = f" on {label}" if len(study.datasets) > 1 else ""
    return ModelError(f"Model '{name}'{where}: {message}".rstrip())
