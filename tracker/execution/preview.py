"""What running a study would do."""

import pandas as pd

from tracker.execution.cells import NOT_STORED, known_configurations
from tracker.store.membership import existing_runs
from tracker.store.versions import NoHistory
from tracker.studies import Study, plan
from tracker.workspace import Workspace

_ACTIONS = {"finished": "reuse", "retracted": "skip", "running": "wait"}


def preview_study(study: Study, workspace: Workspace | None = None) -> pd.DataFrame:
    """A row for each of the study's runs. Nothing is computed, created or stored.

    `action` is run, reuse, wait (for another process), skip (it is retracted) or fail (its model
    raises an error). `id` and `status` are those of the stored run, if there is one.
    """
    specifications = plan(study).specifications
    try:
        store = (workspace or Workspace.locate()).store
        known = known_configurations(store, specifications, create=False)
        stored = existing_runs(store, known.values())
    except NoHistory:
        known, stored = {}, {}

    rows, seen = [], set()
    for each in specifications:
        key = each.key
        configuration_id = known.get(each.configuration_key, NOT_STORED)
        run_id, status = stored.get((configuration_id, key), (None, "new"))
        action = _ACTIONS.get(status, "fail" if each.fault else "reuse" if key in seen else "run")
        seen.add(key)
        names = each.dataset.name, each.hypothesis, each.error_model, each.prior
        rows.append((*names, each.seed, action, status, run_id))
    columns = ["dataset", "hypothesis", "error_model", "prior", "seed", "action", "status", "id"]
    return pd.DataFrame(rows, columns=columns).astype({"id": "Int64"})
