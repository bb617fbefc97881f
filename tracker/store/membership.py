"""Which runs belong to which study. A run is computed once, however many studies want it."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from tracker.store.database import Store
from tracker.store.details import rows_by
from tracker.store.records import StudyRecord, WantedRun
from tracker.store.runs import STATUS
from tracker.store.schema import runs, studies, study_runs

RunKey = tuple[int, str]
"""A configuration's id and a run's key."""

DONE = ("finished", "retracted")


def existing_runs(
    store: Store, configuration_ids: Collection[int]
) -> dict[RunKey, tuple[int, str]]:
    """The id and status of every run of these configurations."""
    query = sa.select(*runs.c["id", "configuration_id", "key"], STATUS.label("status"))
    with store.read() as connection:
        found = rows_by(connection, runs.c.configuration_id, configuration_ids, query)
    return {
        (row["configuration_id"], row["key"]): (row["id"], row["status"])
        for rows in found.values()
        for row in rows
    }


def adopt(store: Store, study: StudyRecord, wanted: Mapping[int, WantedRun], replan: bool) -> None:
    """Links stored runs, by id, to a study. With `replan`, its other planned runs become former."""
    with store.write() as connection:
        # Two drivers of one study take turns here, or they could deadlock.
        lock = sa.select(studies.c.id).filter_by(id=study.id).with_for_update(key_share=True)
        connection.execute(lock)
        if replan:
            planned = sa.update(study_runs).filter_by(study_id=study.id, role="planned")
            connection.execute(planned.values(role="former"))
        link(store, connection, wanted)


def link(store: Store, connection: sa.Connection, wanted: Mapping[int, WantedRun]) -> None:
    insert = store.insert(study_runs)
    upsert = insert.on_conflict_do_update(
        index_elements=["study_id", "run_id"],
        set_={name: insert.excluded[name] for name in ("role", "dataset", "prior")},
        where=insert.excluded.role == "planned",
    )
    if wanted:
        connection.execute(upsert, [vars(run) | {"run_id": i} for i, run in wanted.items()])
