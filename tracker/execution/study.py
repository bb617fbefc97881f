"""Running a study, or a few more runs on its behalf."""

import errno
import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass

from tracker.errors import TrackerError
from tracker.execution.cells import cells_of, known_configurations
from tracker.execution.driver import Driver
from tracker.execution.executors import Executor, open_executor
from tracker.execution.orders import orders_of
from tracker.execution.patience import patiently
from tracker.execution.progress import Progress
from tracker.mirror.delivery import delivering
from tracker.store.membership import DONE, adopt, existing_runs
from tracker.store.records import RunRecord, StudyRecord
from tracker.store.studies import save_study
from tracker.studies import Plan, RunSpecification, Study, plan
from tracker.studies.signature import signature
from tracker.workspace import Workspace

logger = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Outcome:
    """`run_ids` has an id for each specification, in order; `computed` has the new runs' ids."""

    workspace: Workspace
    study: StudyRecord
    run_ids: list[int]
    computed: list[int]
    failed: list[RunRecord]


def run_study(
    study: Study,
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    workspace: Workspace | None = None,
    progress: bool = True,
) -> Outcome:
    """Computes and stores what the study lacks. A run that fails does not stop the others.

    Args:
        jobs: how many runs at once. By default one for each core, or for each Dask worker.
            With 1, the runs are made in this process.
        scheduler: the address of a Dask scheduler.
        workspace: by default the one that the environment names, which is created if missing.
    """
    planned = plan(study)
    with closing(open_executor(jobs, scheduler)) as executor:
        workspace = workspace.create() if workspace else Workspace.find(create=True)
        known = known_configurations(workspace.store, planned.specifications, create=True)
        record = _register(workspace, planned, known)
        return _run(workspace, record, planned.specifications, known, "planned", executor, progress)


def run_specifications(
    workspace: Workspace,
    study: StudyRecord,
    specifications: Sequence[RunSpecification],
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    progress: bool = True,
) -> Outcome:
    """Like `run_study`, for runs that are tracked with the study but are not in its table."""
    with closing(open_executor(jobs, scheduler)) as executor:
        known = known_configurations(workspace.create().store, specifications, create=True)
        return _run(workspace, study, specifications, known, "extra", executor, progress)


def _register(workspace: Workspace, planned: Plan, known: dict[str, int]) -> StudyRecord:
    study = planned.study
    return save_study(
        workspace.store,
        cells_of(planned, known),
        name=study.name,
        owner=workspace.user,
        workspace=workspace.identity,
        problem=planned.source.reference,
        model_hash=planned.source.model_hash,
        path=str(study.path),
        signature=signature(study),
        settings=asdict(planned.specifications[0].settings),
        seeds=study.seeds,
    )


def _run(
    workspace: Workspace,
    study: StudyRecord,
    specifications: Sequence[RunSpecification],
    known: dict[str, int],
    role: str,
    executor: Executor,
    shown: bool,
) -> Outcome:
    stored = patiently(existing_runs, workspace.store, known.values())
    adopted, run_ids, missing = {}, {}, []
    orders = orders_of(specifications, known, study, role)
    for order in orders:
        run_id, status = stored.get((order.wanted.configuration_id, order.wanted.key), (0, "new"))
        if run_id:
            adopted[run_id], run_ids[order.wanted.key] = order.wanted, run_id
        if status not in DONE:
            missing.append(order)
        elif status == "retracted":
            logger.warning(
                "Run %d (%s) is retracted, and would come out the same. Use another seed.",
                run_id,
                order.label,
            )
    patiently(adopt, workspace.store, study, adopted, replan=role == "planned")

    with delivering(workspace), Progress(len(missing), shown) as progress:
        progress.say(f"{study.name}: {len(missing)} to run, {len(orders) - len(missing)} reused.")
        driver = Driver(workspace, executor, progress)
        try:
            driver.run(missing)
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            raise TrackerError(
                f"No room on the disk of {workspace.home}: {error.strerror}. Finished runs are "
                "kept: free some space, and the same command finishes the rest."
            ) from None
    run_ids |= driver.run_ids
    in_order = [run_ids[specification.key] for specification in specifications]
    return Outcome(workspace, study, in_order, driver.computed, driver.failed)
