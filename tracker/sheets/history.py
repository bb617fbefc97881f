"""Lists of runs, and what differs between two."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

import pandas as pd

from tracker.formats.readable import as_text, with_error
from tracker.formats.sheet import Sheet
from tracker.queries.history import TaggedRun
from tracker.queries.inspection import RunComparison, WholeRun
from tracker.store.records import RunRecord
from tracker.studies.names import ModelName

FIELDS = (
    *("id", "study", "dataset", "hypothesis", "error_model", "prior", "seed", "status", "trusted"),
    *("log_z", "log_z_error", "seconds", "cpu_seconds", "likelihood_calls"),
    *("method", "origin", "sampler_version", "outdated", "user", "host", "started_at"),
    *("role", "simulated", "mlflow_run_id", "error", "retraction"),
)
_ATTRIBUTES = {"prior": "prior_name", "error": "failure"}
IDENTITY = ("problem", "model_hash", "dataset_identity")
MAPPINGS = ("hyperparameters", "settings", "versions")


def model_label(hypothesis: str, error_model: str, prior_name: str) -> str:
    return str(ModelName(hypothesis, error_model, None if prior_name == "default" else prior_name))


def history_frame(runs: Sequence[TaggedRun]) -> pd.DataFrame:
    rows = [run_fields(each.run) | {"tags": each.tags} for each in runs]
    frame = pd.DataFrame(rows, columns=[*FIELDS, "kept", "precision", "tags"])
    return frame.astype({"likelihood_calls": "Int64", "seed": "Int64"})


def brief(runs: Sequence[TaggedRun]) -> Sheet:
    """The list narrowed for a terminal: columns that say nothing new are left out."""
    history = history_frame(runs)
    frame = history.assign(
        model=[model_label(r.hypothesis, r.error_model, r.prior_name) for r, _ in runs],
        status=[run.standing for run, _ in runs],
        started=history["started_at"],
    )
    several = {name: history[name].nunique() > 1 for name in ("study", "dataset", "seed", "user")}
    wanted = several | {name: history[name].any() for name in ("outdated", "kept", "tags")}
    wanted["origin"] = any(run.foreign for run, _ in runs)
    columns = [
        "id",
        "study",
        "dataset",
        "model",
        "seed",
        "origin",
        "status",
        "log_z",
        "log_z_error",
    ]
    columns += ["outdated", "kept", "started", "user", "tags"]
    frame = frame[[name for name in columns if wanted.get(name, True)]]
    return Sheet(frame, headings={"started": "started (UTC)"})


def run_record(whole: WholeRun) -> dict[str, Any]:
    """All that is stored of a run. `explanations` puts its failed diagnostics into words."""
    run, details = whole.run, whole.details
    return {
        **run_fields(run),
        **{name: getattr(run, name) for name in ("finished_at", "attempts", *IDENTITY, *MAPPINGS)},
        **{name: getattr(run, name) for name in ("frugal", "source_sha256", "source_uid")},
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


def differences(compared: RunComparison) -> Sheet:
    """A row for each field in which two runs differ. The notes compare their ln Z."""
    first, second = (_flatten(run_record(each)) for each in (compared.first, compared.second))
    rows = [
        (name, first.get(name), second.get(name))
        for name in first | second
        if name != "id" and first.get(name) != second.get(name)
    ]
    frame = pd.DataFrame(rows, columns=["field", "a", "b"], dtype=object)
    headings = {"a": f"run {first['id']}", "b": f"run {second['id']}"}
    return Sheet(frame, notes=_comparison_notes(compared), headings=headings)


def spelled_out(sheet: Sheet) -> Sheet:
    """`differences` with enough digits to show a small one."""

    def text(value: Any) -> Any:
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M:%S}"
        return f"{value:.10g}" if isinstance(value, float) else value

    sides = {side: [as_text(text(value)) for value in sheet.frame[side]] for side in "ab"}
    return replace(sheet, frame=sheet.frame.assign(**sides))


def run_fields(run: RunRecord) -> dict[str, Any]:
    derived = {"kept": run.kept, "precision": run.settings.get("precision")}
    return {name: getattr(run, _ATTRIBUTES.get(name, name)) for name in FIELDS} | derived


def _flatten(run: dict[str, Any]) -> dict[str, Any]:
    skipped = ("mlflow_run_id", "frugal", "finished_at", "role", "search")
    flat = {k: v for k, v in run.items() if not isinstance(v, list | dict) and k not in skipped}
    del flat["precision"]  # It is among the settings.
    flat |= {f"{group}.{key}": value for group in MAPPINGS for key, value in run[group].items()}
    failed = [each["name"] for each in run["diagnostics"] if not each["passed"]]
    return flat | {"failed_diagnostics": failed, "tags": run["tags"]}


def _comparison_notes(compared: RunComparison) -> list[str]:
    one, other = compared.first.run, compared.second.run
    if one.id == other.id:
        return ["These are the same run."]
    notes = []
    same = one.configuration_id == other.configuration_id
    if one.configuration_key == other.configuration_key and not same:
        notes.append("The model's code is the same, but something that it reads changed.")
    if compared.gap is None:
        return [*notes, *filter(None, [compared.obstacle])]
    notes.append(
        f"ln Z of run {one.id} minus that of run {other.id} is {with_error(*compared.gap)}."
    )
    if same:
        notes.append("They have the same data, model and prior, so that should be near zero.")
    return notes
