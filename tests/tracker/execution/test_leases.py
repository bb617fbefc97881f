from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.tracker.execution.studies import eventually, order, runs, statuses, write_study
from tests.tracker.store.rows import add_study, wanted
from tracker.execution import run_study
from tracker.execution.leases import expire_dead_drivers, leasing
from tracker.store import claims
from tracker.store.configurations import get_configuration
from tracker.studies import plan


def test_a_live_driver_renews_its_leases_and_then_releases_them(workspace):
    store, claimant = workspace.create().store, claims.Claimant("ann", "w", 1, lease=1.0)
    claims.claim(store, wanted(store, add_study(store)), claimant)
    claims.expire(store, claimant.token)
    assert statuses(workspace) == {"a": "lost"}
    with leasing(workspace, claimant):
        eventually(lambda: statuses(workspace) == {"a": "running"})
    assert statuses(workspace) == {"a": "interrupted"}


def test_only_a_driver_whose_lock_is_free_is_taken_for_dead(workspace):
    store, claimant = workspace.create().store, claims.Claimant("ann", "w", 1, lease=3600)
    dead, study = claims.Claimant("bob", "w", 1, lease=3600), add_study(store)
    claims.claim(store, wanted(store, study, "a"), claimant)
    claims.claim(store, wanted(store, study, "b"), dead)
    with leasing(workspace, claimant):
        (workspace.home / "drivers" / f"{dead.token}.lock").touch()
        expire_dead_drivers(workspace)
        assert statuses(workspace) == {"a": "running", "b": "lost"}
    assert list((workspace.home / "drivers").iterdir()) == []


@pytest.mark.slow
def test_a_driver_waits_for_anothers_run_and_takes_it_once_it_is_lost(tmp_path, workspace):
    study, other = write_study(tmp_path, "a"), claims.Claimant("bob", "elsewhere", 1, lease=3600)
    order(study, "a", "raise once")
    (run,) = run_study(study, 1, workspace=workspace).failed
    stored = get_configuration(workspace.store, run.configuration_id)
    claims.claim(workspace.store, replace(plan(study)[0], configuration=stored), other)
    with ThreadPoolExecutor() as threads:
        outcome = threads.submit(run_study, write_study(tmp_path), 1, workspace=workspace)
        try:
            eventually(lambda: statuses(workspace).get("b") == "finished")
            assert (runs(workspace)[0].status, outcome.done()) == ("running", False)
        finally:
            claims.expire(workspace.store, other.token)
    assert outcome.result().computed[-1] == run.id
