"""A table shows the study as its files now stand, and never a stale run."""

import pytest

from tests.lines import edit, exact_log_z

EITHER = pytest.mark.parametrize("study", ["lines", "study.toml"])


def table(cli, study):
    return cli("table", study, "--format", "json").json


@EITHER
def test_an_edited_model_that_is_not_yet_run_has_no_table(cli, lines, study):
    edit(lines / "models.py", "stats.norm(0, 2)", "stats.norm(0, 5)")
    for arguments in (["table", study], ["verdict", study, "line/tight", "flat/tight"]):
        printed = cli(*arguments)
        assert (printed.code, printed.out) == (1, "")
        assert "tracker run" in printed.err
    assert len(table(cli, "lines@1")) == 6


def test_a_changed_model_is_not_run_on_the_word_of_the_database(cli, lines):
    edit(lines / "models.py", "import numpy", "open('ran', 'w').close()\nimport numpy")
    cli("table", "lines")
    cli("table", "lines@1", "--published")
    assert not (lines / "ran").exists()


@EITHER
def test_edited_data_leave_no_table(cli, lines, study):
    edit(lines / "points.csv", "1.5", "1.6")
    assert cli("table", study).code == 1


@EITHER
def test_an_edited_prior_keeps_only_the_models_that_do_not_read_it(cli, lines, study):
    edit(lines / "study.toml", "[sampler]", "[priors.default]\nslope_scale = 0.5\n[sampler]")
    printed = cli("table", study, "--format", "json")
    assert [row["hypothesis"] for row in printed.json] == ["flat"] * 3
    assert "No result (not run): line/tight" in printed.err


@EITHER
def test_edits_that_change_no_run_change_no_table(cli, lines, study):
    before = table(cli, study)
    edit(lines / "models.py", "import numpy", "# A comment.\nimport numpy")
    edit(lines / "points.csv", ",", ";")
    printed = cli("table", study, "--format", "json")
    assert printed.json == before
    assert "changed" not in printed.err


def test_a_name_still_works_when_the_files_are_gone(cli, lines):
    before = table(cli, "lines")
    for name in ("points.csv", "models.py", "study.toml"):
        (lines / name).unlink()
        assert table(cli, "lines") == before


def test_a_teammate_reads_the_table_and_needs_their_own_model_file(cli, lines, monkeypatch):
    before = table(cli, "lines")
    monkeypatch.setenv("TRACKER_HOME", str(lines / "teammate"))
    monkeypatch.setenv("TRACKER_DATABASE_URL", f"sqlite:///{lines}/.tracker/tracker.db")
    assert table(cli, "lines") == table(cli, "study.toml") == before
    assert "--model-file" in cli("table", "lines", "--published").err
    assert cli("table", "lines", "--published", "--model-file", "models.py").code == 0
    edit(lines / "models.py", "stats.norm(0, 2)", "stats.norm(0, 5)")
    assert "not the model" in cli("table", "lines", "--published", "--model-file", "models.py").err
    assert "has not been run" in cli("table", "study.toml").err


def test_seeds_pool_and_a_tighter_precision_takes_over(cli, lines):
    study = lines / "study.toml"
    edit(study, '"flat", "line"', '"flat"')
    edit(study, ', "loose", "tempered"', "")
    edit(study, "seeds = [1]", "seeds = [1, 2]")
    cli("run", study, "--jobs", 1)
    (pooled,) = table(cli, "lines")
    runs = cli("runs", "--model", "flat/tight", "-f", "json").json
    assert sorted(pooled["runs"]) == sorted(run["id"] for run in runs)
    assert pooled["log_z_error"] < min(run["log_z_error"] for run in runs)
    assert abs(pooled["log_z"] - exact_log_z("flat", "tight")) < 4 * pooled["log_z_error"]

    edit(study, "seeds = [1, 2]", "seeds = [1]")
    edit(study, "precision = 0.05", "precision = 0.01")
    cli("run", study, "--jobs", 1)
    assert table(cli, "lines")[0]["runs"] == [cli("runs", "-f", "json").json[0]["id"]]
