"""The list of runs."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

import pandas as pd

from tracker.errors import TrackerError, unknown
from tracker.store import runs, schema
from tracker.store.details import rows_by
from tracker.store.records import STATUSES, RunRecord
from tracker.store.studies import named_studies
from tracker.studies.names import ModelName, parse_model
from tracker.workspace import Workspace

TRUST = {"trusted": True, "untrusted": False}
FIELDS = (
    *("id", "study", "dataset", "hypothesis", "error_model", "prior", "seed", "status", "trusted"),
    *("log_z", "log_z_error", "seconds", "cpu_seconds", "likelihood_calls"),
    *("method", "origin", "sampler_version", "outdated", "user", "host", "started_at"),
    *("role", "simulated", "mlflow_run_id", "error", "retraction"),
)


def list_runs(
    study: str | None = None,
    *,
    workspace: Workspace | None = None,
    model: str | None = None,
    dataset: str | None = None,
    user: str | None = None,
    status: str | None = None,
    tag: str | None = None,
    seed: int | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """The runs that meet every condition given, newest first.

    Args:
        study: a study file, or a stored study's name.
        status: finished, running, failed, interrupted, lost or retracted; or trusted or untrusted.
        since: an ISO date or time, in UTC unless it has an offset.
        until: likewise. A date includes the whole of that day.
    """
    workspace = workspace or Workspace.find()
    name = parse_model(model) if model else (None, None, None)
    if status is not None and status not in (*STATUSES, *TRUST):
        raise unknown("status", status, (*STATUSES, *TRUST))
    trusted = TRUST.get(status or "")
    where = runs.RunFilter(
        study_ids=None if study is None else _study_ids(workspace, str(study)),
        dataset=dataset,
        hypothesis=name[0],
        error_model=name[1],
        prior=name[2],
        seed=seed,
        user=user,
        status=status if trusted is None else "finished",
        trusted=trusted,
        tag=tag,
        since=_moment(since, end_of_day=False) if since else None,
        until=_moment(until, end_of_day=True) if until else None,
    )
    found = runs.list_runs(workspace.store, where, limit)
    with workspace.store.read() as connection:
        tags = rows_by(connection, schema.tags.c.run_id, [run.id for run in found])
    rows = [run_fields(run) | {"tags": [row["tag"] for row in tags[run.id]]} for run in found]
    frame = pd.DataFrame(rows, columns=[*FIELDS, "kept", "precision", "tags"])
    return frame.astype({"likelihood_calls": "Int64"})


def run_fields(run: RunRecord) -> dict[str, Any]:
    return {name: getattr(run, name) for name in FIELDS} | {
        "kept": run.kept_for is not None,
        "precision": run.settings.get("precision"),
    }


def model_label(hypothesis: str, error_model: str, prior: str) -> str:
    return str(ModelName(hypothesis, error_model, None if prior == "default" else prior))


def brief(history: pd.DataFrame) -> pd.DataFrame:
    """`list_runs` narrowed for a terminal: columns that say nothing new are left out."""
    names = history[["hypothesis", "error_model", "prior"]].itertuples(index=False)
    untrusted = (history["status"] == "finished") & ~history["trusted"].astype(bool)
    frame = history.assign(
        model=[model_label(*name) for name in names],
        status=history["status"].mask(untrusted, "untrusted"),
        started=history["started_at"],
    )
    several = {name: history[name].nunique() > 1 for name in ("study", "dataset", "seed", "user")}
    wanted = several | {name: history[name].any() for name in ("outdated", "kept", "tags")}
    columns = ["id", "study", "dataset", "model", "seed", "status", "log_z", "log_z_error"]
    columns += ["outdated", "kept", "started", "user", "tags"]
    frame = frame[[name for name in columns if wanted.get(name, True)]]
    frame.attrs["headings"] = {"started": "started (UTC)"}
    return frame


def _study_ids(workspace: Workspace, study: str) -> list[int]:
    if study.lower().endswith(".toml"):
        from tracker.studies.study import load_study

        study = load_study(study).name
    return [record.id for record in named_studies(workspace.store, study)]


def _moment(text: str, end_of_day: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        if end_of_day and len(text) <= len(date.max.isoformat()):
            moment += timedelta(days=1)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise TrackerError(
            f"'{text}' is not a date. Write it as 2025-03-31, or 2025-03-31T14:00."
        ) from None
