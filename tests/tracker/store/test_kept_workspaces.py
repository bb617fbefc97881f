import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tracker.chains import files, netcdf
from tracker.queries import evidence_table, open_study
from tracker.store.details import run_details
from tracker.store.runs import RunFilter, list_runs
from tracker.store.versions import REVISIONS
from tracker.workspace import Workspace


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_workspace_of_every_version_upgrades_and_answers(tmp_path, revision):
    home = shutil.copytree(Path(__file__).parent / "workspaces" / revision, tmp_path / "home")
    workspace = Workspace.at(home)
    assert workspace.upgrade().before == revision

    table = evidence_table(open_study("kept", workspace))
    printed = json.loads((home / "table.json").read_text())
    for column in ("hypothesis", "log_z", "log_z_error", "trusted"):
        assert list(table[column]) == [row[column] for row in printed]
    assert [run.id for run in list_runs(workspace.store, RunFilter(tag="kept"))] == [1]

    (run,) = list_runs(workspace.store, RunFilter(hypothesis="free"))
    stored = run_details(workspace.store, run.id).artifacts[files.CHAIN]
    pool = netcdf.from_bytes(files.read(workspace, stored)).pool
    assert np.logaddexp.reduce(pool.log_weight) == pytest.approx(run.log_z, abs=4 * run.log_z_error)
