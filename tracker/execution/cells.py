"""From specifications to the configurations and cells that the store knows them as."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from runners.fingerprint import Probe
from tracker.store.configurations import ensure_configuration, find_configuration
from tracker.store.database import Store
from tracker.store.records import CellRecord, Configuration
from tracker.studies import Plan, RunSpecification

NOT_STORED = -1


def known_configurations(
    store: Store, specifications: Sequence[RunSpecification], create: bool
) -> dict[str, int]:
    """Configuration key → id. Without `create`, a new configuration's is `NOT_STORED`."""
    look_up = ensure_configuration if create else find_configuration
    return {
        key: look_up(store, _describe(each), partial(_same_model, each)) or NOT_STORED
        for key, each in {s.configuration_key: s for s in specifications}.items()
    }


def find_cells(store: Store, plan: Plan) -> list[CellRecord]:
    """The cells of a study that may have been edited since it was run. Nothing is written."""
    return cells_of(plan, known_configurations(store, plan.specifications, create=False))


def cells_of(plan: Plan, known: dict[str, int]) -> list[CellRecord]:
    """One for each dataset, hypothesis, error model and prior, whatever the number of seeds."""
    priors = plan.study.priors
    cells = {(s.dataset.name, s.hypothesis, s.error_model, s.prior): s for s in plan.specifications}
    return [
        CellRecord(
            s.dataset.name, s.prior, priors[s.prior], known[s.configuration_key], _describe(s)
        )
        for s in cells.values()
    ]


def _same_model(specification: RunSpecification, probe: dict[str, Any]) -> bool:
    return not specification.fault and Probe.from_json(probe).matches(specification.build())


def _describe(specification: RunSpecification) -> Configuration:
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
