"""What a worker does: a pure function from a specification and any saved state to the next."""

import platform
import socket
import threading
import time
import traceback
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version

from runners import Checkpoint, advance
from runners.errors import ModelError
from runners.settings import SAMPLER_VERSION
from tracker.errors import TrackerError
from tracker.store.records import Findings, from_row
from tracker.studies import RunSpecification

# A Dask worker has threads, and neither a user's module nor Matplotlib is safe in several at once.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Task:
    """Work on a run for about `pause_after` seconds. The others went into `checkpoint`."""

    run_id: int
    specification: RunSpecification
    pause_after: float
    checkpoint: bytes | None = field(default=None, repr=False)
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    sampler_version: str = SAMPLER_VERSION


@dataclass(frozen=True)
class Finished:
    findings: Findings
    files: dict[str, bytes]


@dataclass(frozen=True)
class Paused:
    checkpoint: bytes
    seconds: float
    cpu_seconds: float
    likelihood_calls: int


@dataclass(frozen=True)
class Failed:
    error: str


@dataclass(frozen=True)
class Died:
    """The worker's process ended under the task, which may not be the task's fault."""

    cause: str


Reply = Finished | Paused | Failed | Died


def step(task: Task) -> Reply:
    try:
        with _ONE_AT_A_TIME:
            return _advance(task)
    except (ModelError, TrackerError) as error:
        return Failed(str(error))
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})")


def _advance(task: Task) -> Finished | Paused:
    from tracker.artifacts.making import artifacts_of  # A driver needs no Matplotlib.

    specification = task.specification
    model = specification.build()
    if task.sampler_version != SAMPLER_VERSION or not specification.probe.matches(model):
        raise TrackerError(
            f"The worker on {socket.gethostname()} does not compute the model as it was planned. "
            "Give it the same evidence-tracker, libraries and files, and keep the model free of "
            "unseeded randomness."
        )
    saved = Checkpoint.from_bytes(task.checkpoint) if task.checkpoint else None
    # The process's own clock would count other threads, such as that which delivers to MLflow.
    start, cpu_start = time.perf_counter(), time.thread_time()
    result = advance(model, specification.settings, specification.seed, saved, task.pause_after)
    seconds = task.seconds + time.perf_counter() - start
    cpu_seconds = task.cpu_seconds + time.thread_time() - cpu_start
    if isinstance(result, Checkpoint):
        return Paused(result.to_bytes(), seconds, cpu_seconds, result.likelihood_calls)
    findings = from_row(
        Findings,
        vars(result),
        trusted=result.trusted,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        host=socket.gethostname(),
        versions=_versions(),
    )
    return Finished(findings, artifacts_of(specification, result))


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("evidence-tracker", "numpy", "scipy", "pandas")} | {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
