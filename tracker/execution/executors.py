"""Where tasks are carried out."""

import sys
from contextlib import redirect_stdout
from typing import Protocol

from tracker import limits
from tracker.execution.step import Reply, Task, work_on


class Executor(Protocol):
    is_local: bool
    """Whether its workers see the files and libraries that the driver sees."""

    def slots(self) -> int:
        """How many tasks it should hold at once."""

    def submit(self, task: Task) -> None: ...

    def collect(self, timeout: float) -> tuple[Task, Reply] | None:
        """One task that is done, or None if there is none within `timeout` seconds."""

    def close(self) -> None:
        """Abandons its tasks, and leaves no process behind."""


class InProcess:
    """Runs each task in the driver, where a debugger can reach the model."""

    is_local = True
    task: Task

    def slots(self) -> int:
        return 1

    def submit(self, task: Task) -> None:
        self.task = task

    def collect(self, timeout: float) -> tuple[Task, Reply]:
        with redirect_stdout(sys.stderr):  # What a model prints must not spoil the results.
            return self.task, work_on(self.task)

    def close(self) -> None:
        pass


def open_executor(jobs: int | None, scheduler: str | None) -> Executor:
    limits.require_jobs(jobs)
    if scheduler is not None:
        from tracker.execution.cluster import Cluster

        return Cluster(scheduler, jobs)
    if jobs == 1:
        return InProcess()
    from joblib import cpu_count  # Unlike os.cpu_count, it heeds a container's or a job's limits.

    from tracker.execution.pool import ProcessPool

    return ProcessPool(jobs or cpu_count())
