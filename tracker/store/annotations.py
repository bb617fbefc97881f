"""All that may change once a run is finished: tags, notes, retraction and its place in MLflow."""

from collections.abc import Collection

import sqlalchemy as sa

from tracker.errors import TrackerError
from tracker.store.columns import now
from tracker.store.database import Store
from tracker.store.records import AnalysisRecord, RunRecord
from tracker.store.schema import analyses, notes, runs, tags

LONGEST_TAG = 200


def add_tags(store: Store, run: RunRecord, names: Collection[str]) -> None:
    if not all(0 < len(name.strip()) <= len(name) <= LONGEST_TAG for name in names):
        raise TrackerError(f"A tag has 1 to {LONGEST_TAG} characters. Put longer text in a note.")
    with store.write() as connection:
        for name in names:
            insert = store.insert(tags).values(run_id=run.id, tag=name)
            connection.execute(insert.on_conflict_do_nothing())


def remove_tags(store: Store, run: RunRecord, names: Collection[str]) -> None:
    with store.write() as connection:
        connection.execute(sa.delete(tags).where(tags.c.run_id == run.id, tags.c.tag.in_(names)))


def add_note(store: Store, run: RunRecord, author: str, text: str) -> None:
    with store.write() as connection:
        connection.execute(
            sa.insert(notes).values(run_id=run.id, author=author, text=text, written_at=now())
        )


def retract(store: Store, run: RunRecord, reason: str = "") -> None:
    """Hides a finished run from tables. It stays in history."""
    if run.finished_at is None:
        raise TrackerError(f"Run {run.id} is {run.status}: only a finished run can be retracted.")
    with store.write() as connection:
        connection.execute(
            sa.update(runs).filter_by(id=run.id).values(retracted_at=now(), retraction=reason)
        )


def restore(store: Store, run: RunRecord) -> None:
    """Undoes a retraction."""
    with store.write() as connection:
        connection.execute(
            sa.update(runs).filter_by(id=run.id).values(retracted_at=None, retraction="")
        )


def set_delivery(
    store: Store, record: RunRecord | AnalysisRecord, mlflow_run_id: str | None, delivered: bool
) -> None:
    """Records the MLflow run that mirrors `record`, and whether it has all the files."""
    table = runs if isinstance(record, RunRecord) else analyses
    update = sa.update(table).filter_by(id=record.id)
    with store.write() as connection:
        connection.execute(update.values(mlflow_run_id=mlflow_run_id, delivered=delivered))
