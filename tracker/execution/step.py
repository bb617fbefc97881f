"""What a worker does: a pure function from a specification and any saved state to the next."""

import platform
import socket
import threading
import time
import traceback
from dataclasses import dataclass, field
from functools import cache

from runners import Checkpoint, advance
from runners.errors import ModelError
from runners.fingerprint import PosteriorProbe, Probe
from runners.settings import SAMPLER_VERSION
from tracker.errors import TrackerError
from tracker.inputs import libraries, records
from tracker.inputs.records import Input
from tracker.store.records import OUR_ORIGIN, Findings, from_row
from tracker.studies.specification import RunSpecification, WatchedModel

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
class Paused:
    checkpoint: bytes
    seconds: float
    cpu_seconds: float
    likelihood_calls: int
    inputs: frozenset[Input]


@dataclass(frozen=True)
class Failed:
    error: str


@dataclass(frozen=True)
class Died:
    """The worker's process ended under the task, which may not be the task's fault."""

    cause: str


Reply = Findings | Paused | Failed | Died


def work_on(task: Task) -> Reply:
    try:
        with _ONE_AT_A_TIME:
            return _undisturbed(task)
    except (ModelError, TrackerError) as error:
        return Failed(str(error))
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})")


def _undisturbed(task: Task) -> Findings | Paused:
    """A file that changes under the model was edited, or else the model writes it through C.

    The work is then done again. Only a file of the second kind changes again.
    """
    specification = task.specification
    known, folder = specification.configuration.inputs, specification.source.folder
    reply = _advance(task, built := specification.watch())
    outputs = {each.path(folder) for each in known if each.kind in records.WRITTEN}
    if any(each.path(folder) not in outputs for each in built.reads.changed_files()):
        reply = _advance(task, built := specification.watch())
    names = {each.name for each in built.reads.changed_files()}
    _require_as_planned([str(e) for e in known if e.kind == records.FILE and e.name in names])
    _require_as_planned(built.reads.unlike(known))
    return reply


def _advance(task: Task, built: WatchedModel) -> Findings | Paused:
    from tracker.artifacts.making import artifacts_of  # A driver needs no Matplotlib.

    specification, model = task.specification, built.model
    planned = specification.configuration
    _require_as_planned(built.reads.unlike(planned.inputs))
    if task.sampler_version != SAMPLER_VERSION:
        _require_as_planned(["the sampler"])
    if planned.probe and not Probe.from_json(planned.probe).matches(model):
        _require_as_planned(built.reads.unlike(planned.inputs) or ["ln prior or ln L"])
    saved = Checkpoint.from_bytes(task.checkpoint) if task.checkpoint else None
    # The process's own clock would count other threads, such as that which delivers to MLflow.
    start, cpu_start = time.perf_counter(), time.thread_time()
    result = advance(model, specification.settings, specification.seed, saved, task.pause_after)
    seconds = task.seconds + time.perf_counter() - start
    cpu_seconds = task.cpu_seconds + time.thread_time() - cpu_start
    if isinstance(result, Checkpoint):
        calls = result.likelihood_calls
        return Paused(result.to_bytes(), seconds, cpu_seconds, calls, frozenset(built.inputs()))
    return from_row(
        Findings,
        vars(result),
        trusted=result.trusted,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        host=socket.gethostname(),
        versions=_versions() | libraries.versions_behind(built.reads.modules),
        probe=PosteriorProbe.of_run(model, result).to_json(),
        files=artifacts_of(specification, result),
        inputs=frozenset(built.inputs()),
    )


def _require_as_planned(differences: list[str]) -> None:
    if differences:
        raise TrackerError(
            f"The worker on {socket.gethostname()} does not compute the model as it was planned: "
            f"{', '.join(differences)} differs. After an edit, run the study again. A worker needs "
            "the same evidence-tracker, libraries, files and variables, and a model must be free "
            "of unseeded randomness."
        )


@cache
def _versions() -> dict[str, str]:
    ours = {name: libraries.version_of(name) for name in (OUR_ORIGIN, "numpy", "scipy", "pandas")}
    system = f"{platform.system()} {platform.machine()}"
    return ours | {"python": platform.python_version(), "platform": system}
