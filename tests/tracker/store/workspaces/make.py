"""Keeps a small workspace of the current schema version, with its table as it was printed."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.tracker.execution.studies import tracker
from tracker.store.versions import REVISIONS
from tracker.workspace import Workspace

MODEL = """
from scipy import stats
from runners import Model

def build(data, hypothesis, error_model, prior):
    priors = {"mean": stats.norm(0, prior.get("scale", 1.0))} if hypothesis == "free" else {}
    return Model(priors, lambda p: stats.norm.logpdf(1.5, p.get("mean", 0.0)), observed=[1.5])
"""
STUDY = """
name = "kept"
problem = "models.py:build"
hypotheses = ["fixed", "free"]
sampler.chain_megabytes = 0.5
"""


def main():
    kept = Path(__file__).parent / REVISIONS[-1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "models.py").write_text(MODEL)
        (folder / "study.toml").write_text(STUDY)
        workspace = Workspace.at(folder / "home")
        for command in ("run study.toml -j1", "tag 1 kept", "table kept --format json"):
            done = tracker(workspace, *command.split(), cwd=folder, env={"TRACKER_USER": "test"})
            assert done.returncode == 0, done.stderr
        with workspace.store.write() as connection:
            connection.exec_driver_sql("UPDATE studies SET path = 'study.toml'")
            connection.exec_driver_sql(
                "UPDATE runs SET host = 'test', delivered = FALSE, mlflow_run_id = NULL"
            )
        kept.mkdir()
        with closing(sqlite3.connect(workspace.store.file)) as database:
            database.execute("VACUUM INTO ?", [str(kept / "tracker.db")])
        shutil.copy(workspace.home / "identity", kept)
        shutil.copytree(workspace.home / "files", kept / "files")
        (kept / "table.json").write_text(done.stdout)


if __name__ == "__main__":
    main()
