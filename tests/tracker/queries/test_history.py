from datetime import datetime, timedelta

import pytest

pytestmark = pytest.mark.usefixtures("lines")


def ids(cli, *filters):
    return [run["id"] for run in cli("runs", *filters, "--format", "json").json]


def test_runs_have_the_documented_keys(cli):
    keys = {"id", "study", "hypothesis", "error_model", "prior", "seed", "status", "log_z"}
    keys |= {"log_z_error", "seconds", "likelihood_calls", "mlflow_run_id"}
    for run in cli("runs", "--format", "json").json:
        assert all(run[key] is not None for key in keys)


def test_filters(cli):
    first = cli("show", 1, "-f", "json").json
    day = datetime.fromisoformat(first["started_at"]).date()
    assert ids(cli) == ids(cli, "--study", "study.toml") == ids(cli, "lines") == [6, 5, 4, 3, 2, 1]
    assert ids(cli, "--model", "line") == [6, 4, 2]
    assert ids(cli, "--model", "line/loose/default", "--user", first["user"], "--seed", 1) == [4]
    assert 1 in ids(cli, "--since", day, "--until", day, "--status", "trusted")
    for nothing in (
        ("--user", "' OR 1=1 --"),
        ("--status", "failed"),
        ("--until", day - timedelta(days=1)),
        ("--since", day + timedelta(days=2)),
        ("--tag", "%"),
    ):
        assert ids(cli, *nothing) == []
    assert "2025-03-31" in cli("runs", "--since", "31/03/2025").err
    assert "Did you mean 'untrusted'" in cli("runs", "--status", "untrustd").err


def test_a_list_that_is_cut_short_says_so(cli):
    printed = cli("runs", "--limit", 2, "-f", "json")
    assert len(printed.json) == 2
    assert "newest 2" in printed.err
    assert cli("runs", "--limit", 6).err == ""


def test_tags_and_notes(cli):
    assert cli("tag", 2, "paper", "[bold]draft").code == 0
    assert cli("note", 2, "Used for [red]Table 2[/red].\x1b[2J").code == 0
    assert ids(cli, "--tag", "paper") == [2]
    shown = cli("show", 2).out
    assert "paper, [bold]draft" in shown
    assert r"Used for [red]Table 2[/red].\x1b[2J" in shown
    assert cli("tag", 2, "papr", "--remove").code == 1
    cli("tag", 2, "paper", "--remove")
    assert ids(cli, "--tag", "paper") == []


def test_a_retracted_run_leaves_the_table_and_stays_in_history(cli):
    cli("retract", 2, "--reason", "Wrong calibration.")
    assert [2] not in [row["runs"] for row in cli("table", "lines", "-f", "json").json]
    assert cli("verdict", "lines", "line/tight", "flat/tight").code == 1
    assert ids(cli, "--status", "retracted") == [2]
    assert "Wrong calibration." in cli("show", 2).out
    cli("retract", 2, "--undo")
    assert cli("verdict", "lines", "line/tight", "flat/tight").code == 0
    assert cli("retract", 2, "--undo").code == 1


def test_diff_lists_only_what_differs(cli):
    found = {row["field"]: (row["a"], row["b"]) for row in cli("diff", 1, 2, "-f", "json").json}
    assert found["hypothesis"] == ("flat", "line")
    assert found["hyperparameters.slope_scale"] == (None, 3)
    assert not {"seed", "error_model", "dataset_identity"} & set(found)
    assert cli("diff", 1, 1, "-f", "json").json == []
    assert "different powers" in cli("diff", 1, 5).out
