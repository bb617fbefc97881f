"""Worker processes on this machine, each a fresh interpreter with pipes of its own.

The standard library's pool does not serve. It runs the caller's script again in every worker. Its
workers also share one pipe, so one that is killed in mid-reply hangs the driver, and one that
crashes fails its neighbours' tasks.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, cast

from tracker import scratch
from tracker.execution.step import Died, Reply, Task
from tracker.inputs import variables


class Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tracker.execution.worker", scratch.folder()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | dict.fromkeys(variables.THREAD_COUNTS, "1")
            | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl-C is for the driver, which then stops its workers.
        )
        self.tasks = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)

    def call(self, task: bytes) -> Reply:
        try:
            pickle.dump(task, self.tasks)
            self.tasks.flush()
            return pickle.load(self.replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            status = self.process.wait()
            return Died(f"signal {-status}" if status < 0 else f"exit status {status}")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.tasks, self.replies):
            with suppress(OSError):
                pipe.close()


class ProcessPool:
    """Starts a worker only when there is a task for it."""

    is_local = True

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.workers: set[Worker] = set()
        self.idle: list[Worker] = []
        self.done: queue.SimpleQueue[tuple[Worker, Task, Reply]] = queue.SimpleQueue()

    def slots(self) -> int:
        return self.jobs

    def submit(self, task: Task) -> None:
        worker = self.idle.pop() if self.idle else Worker()
        self.workers.add(worker)
        message = pickle.dumps(task)
        threading.Thread(
            target=lambda: self.done.put((worker, task, worker.call(message))), daemon=True
        ).start()

    def collect(self, timeout: float) -> tuple[Task, Reply] | None:
        try:
            worker, task, reply = self.done.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(reply, Died):
            self.workers.remove(worker)
            worker.stop()
        else:
            self.idle.append(worker)
        return task, reply

    def close(self) -> None:
        while self.workers:
            self.workers.pop().stop()
