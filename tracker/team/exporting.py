"""Packing a study, with its chains, into one file."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import sqlalchemy as sa

from tracker.artifacts.files import replacing
from tracker.errors import TrackerError
from tracker.mirror.entries import files_of
from tracker.mirror.loading import load_artifact
from tracker.store import schema
from tracker.store.details import rows_by
from tracker.store.records import RunRecord, StudyRecord
from tracker.team import archive
from tracker.team.archive import Row, Tables
from tracker.team.records import stored_records
from tracker.workspace import Workspace

_UNDELIVERED = {"mlflow_run_id": None, "delivered": False}


def export_study(workspace: Workspace, study: StudyRecord, path: Path) -> tuple[int, int]:
    """Writes its finished runs, former ones too, and its analyses; gives the number of each."""
    if (path.exists() and not path.is_file()) or not path.parent.is_dir():
        raise TrackerError(f"Cannot write {path}: name a file in a folder that exists.")
    records = stored_records(workspace, study)
    runs = {record.id for record in records if isinstance(record, RunRecord)}
    analyses = {record.id for record in records if not isinstance(record, RunRecord)}
    with workspace.store.read() as connection:
        tables = _tables(connection, study.id, runs, analyses)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as packed:
        archive.write_rows(packed, tables)
        for record in records:
            for name, artifact in files_of(workspace.store, record).items():
                archive.write_file(packed, artifact, load_artifact(workspace, record, name))
    return len(runs), len(analyses)


def _tables(connection: sa.Connection, study: int, runs: set[int], analyses: set[int]) -> Tables:
    def rows(table: sa.Table, column: str, ids: Iterable[int]) -> list[Row]:
        groups = rows_by(connection, table.c[column], set(ids)).values()
        return sorted((dict(row) for group in groups for row in group), key=lambda row: row["id"])

    def of_these_runs(links: list[Row]) -> list[Row]:
        return [link for link in links if link["run_id"] in runs]

    tables = {
        "studies": rows(schema.studies, "id", [study]),
        "cells": rows(schema.cells, "study_id", [study]),
        "runs": [row | _UNDELIVERED for row in rows(schema.runs, "id", runs)],
        "study_runs": of_these_runs(rows(schema.study_runs, "study_id", [study])),
        "analyses": [row | _UNDELIVERED for row in rows(schema.analyses, "id", analyses)],
        "analysis_runs": of_these_runs(rows(schema.analysis_runs, "analysis_id", analyses)),
        **{table.name: rows(table, "run_id", runs) for table in schema.RUN_DETAILS},
    }
    tables["artifacts"] += rows(schema.artifacts, "analysis_id", analyses)
    used = (row["configuration_id"] for row in tables["cells"] + tables["runs"])
    tables["configurations"] = rows(schema.configurations, "id", used)
    used = (row["dataset_id"] for row in tables["configurations"])
    tables["datasets"] = rows(schema.datasets, "id", used)
    return tables
