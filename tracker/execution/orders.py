"""From specifications to what the store knows them as."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from runners.fingerprint import Probe
from runners.settings import SAMPLER_VERSION
from tracker.store.configurations import ensure_configuration, find_configuration
from tracker.store.database import Store
from tracker.store.records import CellRecord, Configuration, StudyRecord, WantedRun
from tracker.studies import ModelName, RunSpecification


@dataclass(frozen=True)
class Order:
    """One run to be had: how to compute it, how to claim it, and what progress calls it."""

    specification: RunSpecification
    wanted: WantedRun
    label: str


def describe(specification: RunSpecification) -> Configuration:
    dataset = specification.dataset
    return Configuration(
        key=specification.configuration_key,
        problem=specification.source.reference,
        model_hash=specification.source.model_hash,
        hypothesis=specification.hypothesis,
        error_model=specification.error_model,
        hyperparameters=dict(specification.hyperparameters),
        probe=specification.probe.to_json(),
        observed=specification.observed.to_json(),
        dataset_identity=dataset.identity,
        rows=0 if dataset.table is None else len(dataset.table),
        simulated=dataset.simulated,
        credit=dataset.credit,
    )


def known_configurations(
    store: Store, specifications: Sequence[RunSpecification], create: bool
) -> dict[str, int]:
    """Configuration key → id. Without `create`, new configurations are left out."""
    look_up = ensure_configuration if create else find_configuration
    found = {}
    for key, specification in {s.configuration_key: s for s in specifications}.items():

        def same_model(probe: dict[str, Any], wanted: RunSpecification = specification) -> bool:
            return Probe.from_json(probe).matches(wanted.build())

        if (known := look_up(store, describe(specification), same_model)) is not None:
            found[key] = known
    return found


def cells_of(
    specifications: Sequence[RunSpecification],
    configurations: dict[str, int],
    priors: dict[str, Any],
) -> list[CellRecord]:
    """One for each dataset, hypothesis, error model and prior, whatever the number of seeds."""
    cells = {(s.dataset.name, s.hypothesis, s.error_model, s.prior): s for s in specifications}
    return [
        CellRecord(
            s.dataset.name,
            s.prior,
            dict(priors[s.prior]),
            configurations[s.configuration_key],
            describe(s),
        )
        for s in cells.values()
    ]


def orders_of(
    specifications: Sequence[RunSpecification],
    configurations: dict[str, int],
    study: StudyRecord,
    role: str,
) -> list[Order]:
    """One for each key: two priors make one run where the model reads none of what differs."""
    orders: dict[str, Order] = {}
    for specification, label in zip(specifications, _labels(specifications), strict=True):
        wanted = WantedRun(
            configuration_id=configurations[specification.configuration_key],
            key=specification.key,
            seed=specification.seed,
            settings=asdict(specification.settings),
            sampler_version=SAMPLER_VERSION,
            study_id=study.id,
            role=role,
            dataset=specification.dataset.name,
            prior=specification.prior,
        )
        orders.setdefault(wanted.key, Order(specification, wanted, label))
    return list(orders.values())


def _labels(specifications: Sequence[RunSpecification]) -> Iterator[str]:
    """Each names its prior, dataset and seed only where these vary."""
    priors = len({s.prior for s in specifications}) > 1
    datasets = len({s.dataset.name for s in specifications}) > 1
    seeds = len({s.seed for s in specifications}) > 1
    for s in specifications:
        model = ModelName(s.hypothesis, s.error_model, s.prior if priors else None)
        yield f"{model}" + f" on {s.dataset.name}" * datasets + f", seed {s.seed}" * seeds
