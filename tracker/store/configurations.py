"""Configurations, and the datasets that they are of."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from tracker.store.database import Store
from tracker.store.records import Configuration, from_row
from tracker.store.schema import configurations, datasets

SameModel = Callable[[dict[str, Any]], bool]
"""Whether a stored probe is of the model in hand."""

WITH_DATASET = sa.select(
    configurations,
    datasets.c.identity.label("dataset_identity"),
    datasets.c.rows,
    datasets.c.simulated,
    datasets.c.credit,
).join_from(configurations, datasets)


def get_configuration(store: Store, configuration_id: int) -> Configuration:
    with store.read() as connection:
        found = connection.execute(WITH_DATASET.where(configurations.c.id == configuration_id))
        return from_row(Configuration, found.mappings().one())


def find_configuration(store: Store, wanted: Configuration, same_model: SameModel) -> int | None:
    return _match(_variants(store, wanted.key), wanted, same_model)


def ensure_configuration(store: Store, wanted: Configuration, same_model: SameModel) -> int:
    """The configuration's id; it is stored if it is new.

    A model can change while its key does not, through a file that it reads or a library that it
    calls. Its probe then differs, and it becomes a new variant, with no runs.
    """
    variants = _variants(store, wanted.key)
    while (found := _match(variants, wanted, same_model)) is None:
        # Another driver may take this variant first, so look again.
        _insert(store, wanted, variant=len(variants))
        variants = _variants(store, wanted.key)
        if variants[-1].probe == wanted.probe:
            return variants[-1].id
    return found


def _variants(store: Store, key: str) -> list[sa.Row[Any]]:
    query = sa.select(configurations.c.id, configurations.c.probe).filter_by(key=key)
    with store.read() as connection:
        return list(connection.execute(query.order_by(configurations.c.variant)))


def _match(variants: list[sa.Row[Any]], wanted: Configuration, same_model: SameModel) -> int | None:
    return next((v.id for v in variants if v.probe == wanted.probe or same_model(v.probe)), None)


def _insert(store: Store, wanted: Configuration, variant: int) -> None:
    values = vars(wanted) | {"identity": wanted.dataset_identity, "variant": variant}
    values["dataset_id"] = (
        sa.select(datasets.c.id).filter_by(identity=wanted.dataset_identity).scalar_subquery()
    )
    with store.write() as connection:
        for table in (datasets, configurations):
            row = {name: value for name, value in values.items() if name in table.c}
            connection.execute(store.insert(table).values(row).on_conflict_do_nothing())
