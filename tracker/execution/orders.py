"""From specifications to the runs that a driver claims."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from runners.settings import SAMPLER_VERSION
from tracker.store.records import StudyRecord, WantedRun
from tracker.studies import ModelName, RunSpecification


@dataclass(frozen=True)
class Order:
    """One run to be had: how to compute it, how to claim it, and what progress calls it."""

    specification: RunSpecification
    wanted: WantedRun
    label: str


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
            method=specification.settings.method,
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
