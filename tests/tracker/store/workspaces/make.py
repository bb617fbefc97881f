"""Keeps one small history as a version writes it: in SQLite, in PostgreSQL and as an archive.

    python -m tests.tracker.store.workspaces.make [CHECKOUT]

CHECKOUT is the version that writes, by default this one. Its schema's number names the folder.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.servers import Postgres
from tracker.store.database import Store

HERE = Path(__file__).parent
COMMANDS = (
    "run earlier.toml -j1",
    "run study.toml -j1",
    "sweep kept free zero --vary scale=0.5,1 --no-run",
    "tag 3 paper",
    "note 3 Checked.",
    "retract 4 --reason Mistaken.",
)
# What would name this machine, or the MLflow store that is not kept.
ANONYMISE = (
    "UPDATE studies SET path = 'study.toml'",
    "UPDATE runs SET host = 'test', delivered = FALSE, mlflow_run_id = NULL",
    "UPDATE analyses SET delivered = FALSE, mlflow_run_id = NULL",
)


def write_history(checkout, folder, url, kept):
    """Gives a function that runs the checkout's commands on that history."""
    env = os.environ | {
        "PYTHONPATH": str(checkout),
        "TRACKER_HOME": str(folder / ".tracker"),
        "TRACKER_DATABASE_URL": url,
        "TRACKER_USER": "test",
    }
    env.pop("MLFLOW_TRACKING_URI", None)

    def tracker(command):
        arguments = [sys.executable, "-m", "tracker", *command.split()]
        return subprocess.check_output(arguments, cwd=folder, env=env, text=True)

    shutil.copytree(HERE / "study", folder, dirs_exist_ok=True)
    earlier = (folder / "study.toml").read_text().replace(', "free", "one"', "")
    (folder / "earlier.toml").write_text(earlier + 'preset = "paper"\n')
    for command in COMMANDS:
        tracker(command)
    with Store(url) as store, store.write() as connection:
        for statement in ANONYMISE:
            connection.exec_driver_sql(statement)
    shutil.copytree(folder / ".tracker" / "files", kept / "files", dirs_exist_ok=True)
    return tracker


def dump(url):
    """As plain statements, which need no `psql` and suit any version of the server."""
    command = [Postgres.programs() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(("--", "SET ", "\\", "\n")))


def main(checkout):
    with tempfile.TemporaryDirectory() as name, Postgres() as server:
        folder, kept = Path(name, "study"), Path(name, "kept")
        file = folder / ".tracker" / "tracker.db"
        tracker = write_history(checkout, folder, Store.sqlite_url(file), kept)
        (kept / "table.json").write_text(tracker("table kept --format json"))
        tracker("export kept")
        with closing(sqlite3.connect(file)) as database:
            database.execute("VACUUM INTO ?", [str(kept / "tracker.db")])
            (revision,) = database.execute("SELECT version_num FROM tracker_version").fetchone()
        shutil.copy(folder / "kept.zip", kept)
        shutil.copy(folder / ".tracker" / "identity", kept)

        url = server.new_database()
        write_history(checkout, folder, url, kept)
        (kept / "postgresql.sql").write_text(dump(url))
        shutil.rmtree(HERE / revision, ignore_errors=True)
        shutil.copytree(kept, HERE / revision)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE.parents[3])
