"""A study's MLflow experiment. It is always found by name, as MLflow reuses ids."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from tracker.mirror.connection import artifact_root, is_server
from tracker.workspace import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

_VIEW = "evidence"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"
_COLUMNS = ["metrics.`log_z`", "metrics.`log_z_error`", "tags.`trusted`", "attributes.`User`"]
_TAGS = {
    "mlflow.experimentKind": "custom_model_development",
    _VIEW_TAG: json.dumps({"selectedColumns": _COLUMNS, "orderByKey": _COLUMNS[0]}),
}


def ensure_experiment(client: MlflowClient, workspace: Workspace, study: str) -> Experiment:
    """The experiment, which is made if it is missing. It may be a deleted one."""
    from mlflow import MlflowException

    if existing := client.get_experiment_by_name(study):
        return existing
    location = None if is_server() else artifact_root(workspace)
    try:
        return client.get_experiment(client.create_experiment(study, location, _TAGS))
    except MlflowException:
        if made_by_a_teammate := client.get_experiment_by_name(study):
            return made_by_a_teammate
        raise


def runs_page(client: MlflowClient, studies: list[str]) -> str:
    """The path to the runs table of the first study that MLflow has; else to its experiments."""
    query = "workflowType=machine_learning"  # Or MLflow opens on its GenAI pages.
    for experiment in filter(None, map(client.get_experiment_by_name, studies)):
        if experiment.lifecycle_stage == "active":
            view = f"&viewStateShareKey={_VIEW}" if _VIEW_TAG in experiment.tags else ""
            return f"/#/experiments/{experiment.experiment_id}/runs?{query}{view}"
    return f"/#/experiments?{query}"
