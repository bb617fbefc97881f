"""What a configuration's model has read, and the probes that its runs have passed."""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from tracker.inputs.records import VARIABLE, Input
from tracker.store.columns import now
from tracker.store.database import Store
from tracker.store.details import rows_by
from tracker.store.schema import inputs, passed_probes, posterior_probes

Pass = tuple[int, str]
"""A run's id, and the hash of the surroundings in which it still fitted its model."""


def inputs_by(
    connection: sa.Connection, owner: str, ids: Collection[int]
) -> dict[int, frozenset[Input]]:
    """`owner` is "configuration_id" or "analysis_id"."""
    rows = rows_by(connection, inputs.c[owner], ids)
    return {i: frozenset(Input(r["kind"], r["name"], r["digest"]) for r in rows[i]) for i in ids}


def insert_inputs(connection: sa.Connection, found: Iterable[Input], **owner: int) -> None:
    if rows := [each._asdict() | owner for each in sorted(found)]:
        connection.execute(sa.insert(inputs), rows)


def unlisted(found: Iterable[Input], known: Collection[Input]) -> set[Input]:
    """Those that add to `known`. A variable's hash has a new salt each time, so its name tells."""
    names = {each.name for each in known if each.kind == VARIABLE}
    return {e for e in found if e not in known and not (e.kind == VARIABLE and e.name in names)}


def add_inputs(store: Store, configuration_id: int, found: Collection[Input]) -> None:
    """If they contradict those that are stored, the configuration will fit no model again."""
    if found:
        with store.write() as connection:
            known = inputs_by(connection, "configuration_id", [configuration_id])[configuration_id]
            insert_inputs(connection, set(found) - known, configuration_id=configuration_id)


def posterior_probe(store: Store, run_id: int) -> dict[str, Any] | None:
    """None for a run of 0.1.0, or of another program."""
    with store.read() as connection:
        return connection.scalar(sa.select(posterior_probes.c.probe).filter_by(run_id=run_id))


def passes_of(store: Store, run_ids: Collection[int]) -> set[Pass]:
    with store.read() as connection:
        found = rows_by(connection, passed_probes.c.run_id, run_ids)
    return {(run_id, row["surroundings"]) for run_id, rows in found.items() for row in rows}


def add_passes(store: Store, passes: Collection[Pass]) -> None:
    if passes:
        rows = [{"run_id": i, "surroundings": found, "passed_at": now()} for i, found in passes]
        with store.write() as connection:
            connection.execute(sa.insert(passed_probes), rows)
