"""One run in full, and what differs between two."""

import math
from dataclasses import asdict
from datetime import datetime
from typing import Any

import pandas as pd

from runners.fingerprint import Observed
from tracker.formats.readable import cell, with_error
from tracker.queries.history import run_fields
from tracker.store.configurations import get_configuration
from tracker.store.details import run_details
from tracker.store.runs import get_run
from tracker.workspace import Workspace

IDENTITY = ("problem", "model_hash", "dataset_identity")
MAPPINGS = ("hyperparameters", "settings", "versions")


def describe_run(run_id: int | str, workspace: Workspace | None = None) -> dict[str, Any]:
    """All that is stored of a run. `explanations` puts its failed diagnostics into words."""
    store = (workspace or Workspace.find()).store
    run = get_run(store, run_id)
    details = run_details(store, run.id)
    return {
        **run_fields(run),
        **{name: getattr(run, name) for name in ("finished_at", "attempts", *IDENTITY, *MAPPINGS)},
        "explanations": [each.explanation for each in details.diagnostics if not each.passed],
        "estimates": [{"method": name} | asdict(each) for name, each in details.estimates.items()],
        "diagnostics": [asdict(each) for each in details.diagnostics],
        "criteria": details.criteria,
        "parameters": [asdict(each) for each in details.summaries],
        "modes": [asdict(each) for each in details.modes],
        "search": details.search and asdict(details.search),
        "artifacts": [asdict(each) for each in details.artifacts.values()],
        "tags": details.tags,
        "notes": [asdict(each) for each in details.notes],
    }


def diff_runs(a: int | str, b: int | str, workspace: Workspace | None = None) -> pd.DataFrame:
    """A row for each field in which two runs differ. `attrs["notes"]` compares their ln Z."""
    workspace = workspace or Workspace.find()
    first, second = (_flatten(describe_run(run, workspace)) for run in (a, b))
    rows = [
        (name, first.get(name), second.get(name))
        for name in first | second
        if name != "id" and first.get(name) != second.get(name)
    ]
    frame = pd.DataFrame(rows, columns=["field", "a", "b"], dtype=object)
    frame.attrs["headings"] = {"a": f"run {first['id']}", "b": f"run {second['id']}"}
    frame.attrs["notes"] = _compare(workspace, a, b)
    return frame


def spelled_out(differences: pd.DataFrame) -> pd.DataFrame:
    """`diff_runs` with enough digits to show a small difference."""

    def text(value: Any) -> Any:
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M:%S}"
        return f"{value:.10g}" if isinstance(value, float) else value

    return differences.assign(**{side: [cell(text(v)) for v in differences[side]] for side in "ab"})


def _flatten(run: dict[str, Any]) -> dict[str, Any]:
    skipped = ("mlflow_run_id", "finished_at", "role", "search")
    flat = {k: v for k, v in run.items() if not isinstance(v, list | dict) and k not in skipped}
    del flat["precision"]  # It is among the settings.
    flat |= {f"{group}.{key}": value for group in MAPPINGS for key, value in run[group].items()}
    failed = [each["name"] for each in run["diagnostics"] if not each["passed"]]
    return flat | {"failed_diagnostics": failed, "tags": run["tags"]}


def _compare(workspace: Workspace, a: int | str, b: int | str) -> list[str]:
    one, other = (get_run(workspace.store, run) for run in (a, b))
    if one.id == other.id:
        return ["These are the same run."]
    notes = []
    same = one.configuration_id == other.configuration_id
    if one.configuration_key == other.configuration_key and not same:
        notes.append(
            "The model's code is the same, but not its values: something it reads changed."
        )
    if one.log_z is None or other.log_z is None:
        return notes
    first, second = (
        get_configuration(workspace.store, run.configuration_id).observed for run in (one, other)
    )
    if not (first and second):
        return [*notes, "Their evidences are not known to be comparable."]
    if difference := Observed.from_json(first).difference(Observed.from_json(second)):
        return [*notes, f"Their evidences are not comparable: {difference.rstrip('.')}."]
    if not (one.trusted and other.trusted):
        return [*notes, "An untrusted ln Z cannot be compared."]
    error = math.hypot(one.log_z_error or 0, other.log_z_error or 0)
    gap = with_error(one.log_z - other.log_z, error)
    notes.append(f"ln Z of run {one.id} minus that of run {other.id} is {gap}.")
    if same:
        notes.append("They have the same data, model and prior, so that should be near zero.")
    return notes
