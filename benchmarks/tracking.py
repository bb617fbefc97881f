"""What the benchmarks of tracking share: a cheap study, both databases, and the real command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.servers import Postgres
from tracker.workspace import Workspace

MODEL = """
from scipy import stats
from runners import Distribution, Model

def build(data, hypothesis, error_model, prior):
    mean = int(hypothesis[1:]) / 10
    return Model({"x": Distribution(stats.norm, 0, 2)}, lambda p: -0.5 * (p["x"] - mean) ** 2)
"""


@contextmanager
def scratch() -> Iterator[tuple[Path, Postgres]]:
    """An empty folder, and a PostgreSQL server that commits to disk as a real one does."""
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as server:
        yield Path(folder), server


def new_workspaces(folder: Path, server: Postgres) -> dict[str, Workspace]:
    return {
        "SQLite": Workspace.at(folder / "sqlite"),
        "PostgreSQL": Workspace.at(folder / "postgresql", server.new_database()),
    }


def write_cheap_study(folder: Path, hypotheses: int, seeds: Iterable[int]) -> Path:
    """Its hypotheses are h0, h1, …"""
    (folder / "models.py").write_text(MODEL)
    path = folder / "cheap.toml"
    path.write_text(
        'name = "cheap"\nproblem = "models.py:build"\n'
        f"hypotheses = {[f'h{index}' for index in range(hypotheses)]}\nseeds = {list(seeds)}\n"
    )
    return path


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "tracker", *map(str, arguments)]


def environment(workspace: Workspace) -> dict[str, str]:
    """MLflow is the workspace's own."""
    inherited = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    return inherited | {
        "TRACKER_HOME": str(workspace.home),
        "TRACKER_DATABASE_URL": workspace.database_url,
    }


def seconds_of(workspace: Workspace, *arguments: object) -> float:
    """The wall-clock time of a whole command, which must succeed."""
    start = time.perf_counter()
    done = subprocess.run(command(*arguments), env=environment(workspace), capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start
