"""The loop that claims runs, hands them to an executor and stores what comes back."""

import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from tracker.artifacts.files import keep
from tracker.execution import checkpoints
from tracker.execution.executors import Executor
from tracker.execution.leases import expire_dead_drivers, leasing
from tracker.execution.orders import Order
from tracker.execution.patience import patiently
from tracker.execution.progress import Progress
from tracker.execution.step import Died, Failed, Finished, Paused, Reply, Task
from tracker.formats.readable import with_error
from tracker.passwords import redact
from tracker.store import claims
from tracker.store.membership import DONE
from tracker.store.records import RunRecord
from tracker.store.runs import get_run
from tracker.workspace import Workspace

POLL_SECONDS = 0.5
MOST_DEATHS = 3


class Driver:
    """Claims a run only when a worker is free for it, so that several drivers share a study.

    Attributes:
        run_ids: key → id, of every run that is settled.
        computed: the ids of those that this driver finished.
        failed: those that failed under it.
    """

    def __init__(self, workspace: Workspace, executor: Executor, progress: Progress) -> None:
        self.workspace, self.store = workspace, workspace.store
        self.executor, self.progress = executor, progress
        self.claimant = claims.Claimant(workspace.user, workspace.identity)
        self.interval = checkpoints.interval()
        self.unclaimed: deque[Order] = deque()
        self.elsewhere: list[Order] = []
        self.awaited: set[int] = set()
        self.active: dict[int, tuple[Order, str]] = {}
        self.deaths: Counter[int] = Counter()
        self.run_ids: dict[str, int] = {}
        self.computed: list[int] = []
        self.failed: list[RunRecord] = []

    def run(self, orders: Sequence[Order]) -> None:
        self.unclaimed.extend(orders)
        with leasing(self.workspace, self.claimant):
            while self.unclaimed or self.active or self.elsewhere:
                if not self.unclaimed:  # Ask again for those that other drivers hold.
                    self.unclaimed, self.elsewhere = deque(self.elsewhere), []
                self._fill_slots()
                if self.active:
                    self._collect()
                elif self.elsewhere:
                    time.sleep(POLL_SECONDS)

    def _fill_slots(self) -> None:
        if self.unclaimed and len(self.active) < (slots := self.executor.slots()):
            patiently(expire_dead_drivers, self.workspace)
            while self.unclaimed and len(self.active) < slots:
                self._claim(self.unclaimed.popleft())

    def _claim(self, order: Order) -> None:
        claim = patiently(claims.claim, self.store, order.wanted, self.claimant)
        if claim.granted:
            saved = checkpoints.load(self.workspace, claim.uid)
            if saved:
                self.progress.say(f"{order.label}: resuming from its checkpoint")
            self.active[claim.run_id] = order, claim.uid
            spent = (claim.seconds, claim.cpu_seconds) if saved else (0.0, 0.0)
            self.executor.submit(
                Task(claim.run_id, order.specification, self.interval, saved, *spent)
            )
        elif claim.status in DONE:
            checkpoints.discard(self.workspace, claim.uid)
            self._settle(order, claim.run_id, "computed by another process")
        else:
            self.elsewhere.append(order)
            if claim.run_id not in self.awaited:
                self.awaited.add(claim.run_id)
                run = patiently(get_run, self.store, claim.run_id)
                self.progress.say(f"{order.label}: claimed by {run.user} on {run.host}")

    def _collect(self) -> None:
        if not (done := self.executor.collect(POLL_SECONDS)):
            return
        task, reply = done
        order, uid = self.active[task.run_id]
        if following := self._next_task(task, reply, order, uid):
            self.executor.submit(following)
            return
        del self.active[task.run_id]
        match reply:
            case Finished():
                self._finish(task.run_id, reply, order, uid)
            case Failed(error):
                self._fail(task.run_id, order, error)
            case Died(cause):
                self._fail(
                    task.run_id,
                    order,
                    f"Its worker died {MOST_DEATHS} times ({cause}). The model may crash Python "
                    "or exhaust the memory: try fewer --jobs, or --jobs 1 to debug it.",
                )
            case Paused():  # Our lease lapsed, and another driver took the run.
                self.elsewhere.append(order)

    def _next_task(self, task: Task, reply: Reply, order: Order, uid: str) -> Task | None:
        """How the run goes on, if it does."""
        match reply:
            case Paused(saved, seconds, cpu_seconds, calls):
                checkpoints.save(self.workspace, uid, saved)
                self.deaths.pop(task.run_id, None)
                report, spent = claims.report_progress, (seconds, cpu_seconds, calls)
                if patiently(report, self.store, task.run_id, self.claimant, *spent):
                    self.progress.say(f"{order.label}: {calls:,} calls in {seconds:.0f} s")
                    return replace(task, checkpoint=saved, seconds=seconds, cpu_seconds=cpu_seconds)
            case Died(cause):
                self.deaths[task.run_id] += 1
                if self.deaths[task.run_id] < MOST_DEATHS:
                    self.progress.say(f"{order.label}: worker died ({cause}); retrying")
                    return task
        return None

    def _finish(self, run_id: int, reply: Finished, order: Order, uid: str) -> None:
        # Files first: a finished run always has its chain.
        files, found = keep(self.workspace, reply.files), reply.findings
        if patiently(claims.finish, self.store, run_id, self.claimant, found, files):
            self.computed.append(run_id)
        checkpoints.discard(self.workspace, uid)
        outcome = f"ln Z = {with_error(found.log_z, found.log_z_error)} in {found.seconds:.1f} s"
        warning = "" if found.trusted else f", UNTRUSTED: see `tracker show {run_id}`"
        self._settle(order, run_id, outcome + warning)

    def _fail(self, run_id: int, order: Order, error: str) -> None:
        patiently(claims.fail, self.store, run_id, self.claimant, redact(error))
        self.failed.append(patiently(get_run, self.store, run_id))
        self._settle(order, run_id, f"FAILED: {redact(error)}")

    def _settle(self, order: Order, run_id: int, outcome: str) -> None:
        self.run_ids[order.wanted.key] = run_id
        self.progress.done(f"{order.label}: {outcome}")
