"""Whom a dataset is from. That is no part of its identity, so it can be corrected."""

from collections.abc import Mapping

import sqlalchemy as sa

from tracker.store.schema import cells, configurations, datasets


def correct_credits(connection: sa.Connection, credits: Mapping[str, str]) -> None:
    """Dataset identity → credit. A blank does not wipe one while any cell rests on those data."""
    in_use = sa.select(configurations.c.dataset_id).join(cells)
    for identity, credit in sorted(credits.items()):  # In one order, or two drivers could deadlock.
        update = sa.update(datasets).filter_by(identity=identity).where(datasets.c.credit != credit)
        if not credit:
            update = update.where(datasets.c.id.not_in(in_use))
        connection.execute(update.values(credit=credit))
