"""Sending what waits on disk to MLflow. A failure here costs nothing but the wait."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from filelock import FileLock

from tracker.chains import files, mirror
from tracker.chains.connection import connect, describe, explain, named_address
from tracker.chains.entries import Stored, files_of, title_of
from tracker.errors import TrackerError
from tracker.store.analyses import list_analyses
from tracker.store.annotations import set_delivery
from tracker.store.records import RunRecord
from tracker.store.runs import RunFilter, list_runs
from tracker.workspace import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient

logger = logging.getLogger(__name__)

_POLL_SECONDS = 2.0
_LOCK_SECONDS = 30.0


@dataclass
class Delivery:
    """How many records reached MLflow, and why any did not."""

    delivered: int = 0
    problems: list[str] = field(default_factory=list)


def deliver(workspace: Workspace) -> Delivery:
    """Sends the runs and analyses that are waiting. It warns of a failure, and never raises."""
    delivery = Delivery()
    try:
        if records := waiting(workspace):
            with connect(workspace) as client:
                send(client, workspace, records, delivery)
    except (TrackerError, OSError) as error:
        delivery.problems.append(str(error))
    if delivery.problems:
        logger.warning(
            "%s The results are stored; their files wait on disk for `tracker sync`.",
            delivery.problems[0],
        )
    return delivery


@contextmanager
def delivering(workspace: Workspace) -> Iterator[None]:
    """Delivers runs as they finish. After one failure it leaves MLflow alone."""
    if not workspace.store.file and not named_address():
        logger.warning(
            "The database is shared, but MLFLOW_TRACKING_URI is not set: teammates will not "
            "get these runs' chains until you set it and run `tracker sync`."
        )
    finished = threading.Event()

    def keep_delivering() -> None:
        last = False
        while not last:
            last = finished.wait(_POLL_SECONDS)
            if deliver(workspace).problems:
                return

    thread = threading.Thread(target=keep_delivering, name="delivery", daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
    thread.join()  # Not after Ctrl-C, which should not wait for MLflow.


def waiting(workspace: Workspace) -> list[Stored]:
    """What MLflow has not had yet, and this workspace can supply."""
    runs = list_runs(workspace.store, RunFilter(status="finished", delivered=False))
    records: list[Stored] = [*reversed(runs), *list_analyses(workspace.store, delivered=False)]
    return [record for record in records if is_held(workspace, record)]


def is_held(workspace: Workspace, record: Stored) -> bool:
    """Whether the record's files are here. One with no files is its author's to deliver."""
    artifacts = files_of(workspace.store, record).values()
    if not artifacts:
        return not isinstance(record, RunRecord) and record.user == workspace.user
    return all(files.path_of(workspace, artifact).is_file() for artifact in artifacts)


def send(
    client: MlflowClient, workspace: Workspace, records: Iterable[Stored], delivery: Delivery
) -> None:
    """A record that MLflow refuses does not hold up the others; a server that is down does."""
    from mlflow import MlflowException

    for record in records:
        try:
            # Or two processes could each find no MLflow run, and each make one.
            with FileLock(workspace.home / "delivery.lock", timeout=_LOCK_SECONDS):
                run_id = mirror.write(client, workspace, record)
            set_delivery(workspace.store, record, run_id, delivered=True)
            delivery.delivered += 1
        except TrackerError as error:
            delivery.problems.append(str(error))
        except MlflowException as error:
            if error.get_http_status_code() not in (400, 403, 404):
                raise
            refusal = f"{describe(workspace)} refused {title_of(record)}: {explain(error)}"
            delivery.problems.append(refusal)
