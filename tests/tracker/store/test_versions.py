import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.tracker.store.rows import add_run, add_study
from tracker.errors import TrackerError
from tracker.store import versions
from tracker.store.database import Store
from tracker.store.runs import list_runs
from tracker.store.schema import metadata
from tracker.workspace import Workspace

CHECKOUT = Path(__file__).parents[3]
NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", {head!r}

def upgrade():
    op.add_column("runs", sa.Column("added", sa.Integer))
    {then}
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Makes this the next release, whose revision adds a column and `then` does something."""

    def install(then="pass"):
        folder = shutil.copytree(versions.MIGRATIONS, tmp_path / "100% migrations")
        revision = NEXT.format(head=versions.REVISIONS[-1], then=then)
        (folder / "versions" / "next.py").write_text(revision)
        monkeypatch.setattr(versions, "MIGRATIONS", folder)
        monkeypatch.setattr(versions, "REVISIONS", (*versions.REVISIONS, "next"))

    return install


def columns_of_runs(store):
    with store.read() as connection:
        return [column["name"] for column in sa.inspect(connection).get_columns("runs")]


def test_the_listed_revisions_are_those_in_migrations():
    scripts = ScriptDirectory(str(versions.MIGRATIONS)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == versions.REVISIONS


def test_migrations_match_the_models(store):
    with store.read() as connection:
        options = {"version_table": versions.VERSION_TABLE}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )


def test_an_older_database_is_refused_until_it_is_upgraded(store, release):
    run = add_run(store, add_study(store))
    release()
    for use in (versions.require_current, versions.create_schema):
        with pytest.raises(TrackerError, match="tracker db upgrade"):
            use(store)
    assert "added" not in columns_of_runs(store)

    done = versions.upgrade(store)
    versions.require_current(store)
    assert "added" in columns_of_runs(store)
    assert list_runs(store) == [run]
    if store.file:
        backup = Store(Store.sqlite_url(done.backup))
        assert "added" not in columns_of_runs(backup)
        assert list_runs(backup) == [run]
    assert versions.upgrade(store).backup is None


def test_an_upgrade_that_fails_changes_nothing(store, release):
    release(then="op.drop_table('missing')")
    with pytest.raises(TrackerError):
        versions.upgrade(store)
    assert "added" not in columns_of_runs(store)


def test_a_newer_database_is_refused_untouched(store):
    with store.write() as connection:
        connection.execute(sa.text("UPDATE tracker_version SET version_num = '9999'"))
    before = store.file and store.file.read_bytes()
    for use in (versions.require_current, versions.create_schema, versions.upgrade):
        with pytest.raises(TrackerError, match=r"newer schema \(9999"):
            use(store)
    assert before == (store.file and store.file.read_bytes())


def test_another_programs_database_is_refused(empty):
    empty.make_home()
    with Store(empty.database_url) as store, store.write() as connection:
        connection.execute(sa.text("CREATE TABLE runs (run_uuid TEXT)"))
    with pytest.raises(TrackerError, match="another program's tables"):
        empty.create()


def test_sqlite_keeps_the_journal_that_is_safe_on_a_network_file_system(tmp_path):
    store = Workspace.at(tmp_path).create().store
    add_run(store, add_study(store))
    with closing(sqlite3.connect(store.file)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


@pytest.mark.slow
def test_alembic_works_from_the_checkout(empty):
    env = os.environ | {"TRACKER_HOME": str(empty.home), "TRACKER_DATABASE_URL": empty.database_url}

    def alembic(*arguments):
        command = [sys.executable, "-m", "alembic", *arguments]
        subprocess.run(command, cwd=CHECKOUT, env=env, check=True)

    alembic("upgrade", "head")
    with empty.store as store:
        assert list_runs(store) == []
        alembic("downgrade", "base")
        with pytest.raises(TrackerError, match="older schema"):
            versions.require_current(store)
        versions.upgrade(store)
        assert list_runs(store) == []


@pytest.mark.slow
def test_eight_processes_open_a_new_workspace_together(empty):
    script = """
import sys
import alembic.command
from tests.tracker.store.rows import add_run, add_study
from tracker.workspace import Workspace

print("ready", flush=True)
seed = int(input())
workspace = Workspace.find(create=True)
add_run(workspace.store, add_study(workspace.store), seed=seed)
print(workspace.identity)
"""
    env = os.environ | {"TRACKER_HOME": str(empty.home), "TRACKER_DATABASE_URL": empty.database_url}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [
        subprocess.Popen([sys.executable, "-c", script], cwd=CHECKOUT, env=env, **pipes)
        for _ in range(8)
    ]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 8
    for seed, process in enumerate(processes):
        print(seed, file=process.stdin, flush=True)
    assert {process.communicate()[0].strip() for process in processes} == {empty.identity}
    assert [process.returncode for process in processes] == [0] * 8
    with empty.store as store:
        assert sorted(run.seed for run in list_runs(store)) == list(range(8))
