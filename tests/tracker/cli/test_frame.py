import csv
import io
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer

from tracker.cli.app import build_app
from tracker.cli.options import parse_assignments

QUERIES = [
    ("table", "lines"),
    ("table", "study.toml", "--criterion", "all", "--probabilities"),
    ("verdict", "lines", "line/tight", "flat/tight"),
    ("verdict", "lines", "line", "flat", "--prior-odds", "1:9"),
    ("verdict", "lines", "line", "flat", "--fit-ratio"),
    ("runs",),
    ("show", "2"),
    ("diff", "1", "2"),
]


def commands(group, path=()):
    yield path
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tracker", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_every_help_has_an_example_of_its_command(cli):
    for path in commands(typer.main.get_command(build_app())):
        printed = cli(*path, "--help")
        assert printed.code == 0
        assert " ".join(("tracker", *path)) in printed.out.partition("Example")[2]


def test_version(cli):
    assert cli("--version").out == f"evidence-tracker {version('evidence-tracker')}\n"


def test_the_shell_completes_commands():
    asked = {"_TRACKER_COMPLETE": "complete_bash", "COMP_WORDS": "tracker verd", "COMP_CWORD": "1"}
    command = [sys.executable, "-m", "tracker"]
    done = subprocess.run(command, env=os.environ | asked, capture_output=True, text=True)
    assert done.stdout.split() == ["verdict"]


@pytest.mark.parametrize("arguments", [["tabel"], ["table"], ["table", "x", "--format", "xml"]])
def test_bad_usage_exits_with_2(cli, arguments):
    printed = cli(*arguments)
    assert (printed.code, printed.out) == (2, "")


def test_a_query_creates_no_workspace(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKER_HOME", str(tmp_path / "home"))
    for arguments in (["runs"], ["table", "quasar"], ["show", "1"], ["report", "quasar"]):
        printed = cli(*arguments)
        assert (printed.code, printed.err.count("\n")) == (1, 1)
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    modules = imported("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "sqlalchemy", "pydantic", "mlflow"}


@pytest.mark.parametrize("arguments", [QUERIES[0], QUERIES[2], ("runs",)], ids=lambda a: a[0])
def test_queries_import_only_what_they_need(lines, arguments):
    modules = imported(*arguments)
    assert "sqlalchemy" in modules
    assert not modules & {"mlflow", "matplotlib", "scipy.stats", "alembic", "duckdb", "astropy"}


@pytest.mark.parametrize("arguments", QUERIES, ids=" ".join)
def test_every_query_has_every_format(cli, lines, arguments):
    found = cli(*arguments, "--format", "json").json
    records = found if isinstance(found, list) else [found]
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").out)))
    assert [list(row) for row in rows] == [list(record) for record in records]
    for format, mark in (("text", "±"), ("markdown", "| :--- |"), ("latex", r"\begin{tabular}")):
        assert mark in cli(*arguments, "--format", format).out


def test_assignments_are_read_as_in_a_study_file():
    found = parse_assignments(["n=3", "x = 1e-3", "on=true", "name=Keck LC", "some=[1, 2]"])
    assert found == {"n": 3, "x": 0.001, "on": True, "name": "Keck LC", "some": [1, 2]}
    with pytest.raises(typer.BadParameter):
        parse_assignments(["name"])
