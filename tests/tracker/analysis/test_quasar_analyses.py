"""The quasar paper's sweeps and forecasts, on the real catalogue."""

import numpy as np
import pytest

from runners import estimate_evidence
from tracker import diagnose, forecast, sweep
from tracker.analysis.forecast.surveys import joined, surveys
from tracker.analysis.forecast.updating import Updater
from tracker.analysis.posterior import load_posterior

pytestmark = pytest.mark.slow

# ln Z by importance sampling and quadrature, with no tempering and no RLR.
REFERENCE = {
    ("null/AAA", "bias_scale"): {
        0.05: -614.708,
        0.1: -612.253,
        0.25: -608.394,
        1.0: -608.84,
        2.0: -610.577,
    },
    ("dipole/AAA", "bias_scale"): {
        0.05: -609.979,
        0.1: -609.598,
        0.25: -608.96,
        1.0: -610.399,
        2.0: -612.073,
    },
    ("null/AAA", "scatter_scale"): {0.5: -608.92, 1.0: -607.108, 4.0: -609.524, 8.0: -611.499},
    ("dipole/AAA", "scatter_scale"): {0.5: -610.377, 1.0: -608.557, 4.0: -610.945, 8.0: -612.922},
    ("dipole/AAA", "dipole_scale"): {0.1: -608.068},
    ("dipole/A0A0A0", "dipole_scale"): {0.1: -609.35, 2.0: -611.393},
}
REFERENCE_ERROR = 0.003


@pytest.mark.parametrize(
    ("errors", "name"),
    [
        ("AAA", "bias_scale"),
        ("AAA", "scatter_scale"),
        ("AAA", "dipole_scale"),
        ("A0A0A0", "dipole_scale"),
    ],
)
def test_sweeps_match_the_reference(quasar, errors, name):
    a, b = f"dipole/{errors}", f"null/{errors}"
    table = sweep(quasar, a, b, {name: list(REFERENCE[a, name])}, jobs=1, progress=False)
    assert table["reliable"].all()
    for model, column in ((a, "log_z_a"), (b, "log_z_b")):
        if (model, name) in REFERENCE:
            miss = abs(table[column] - list(REFERENCE[model, name].values()))
            assert (miss < 4 * np.hypot(table[f"{column}_error"], REFERENCE_ERROR)).all()
            assert (miss < 0.1).all()
    if name == "bias_scale":
        flips = [change for change in table.attrs["changes"] if change["flips"]]
        assert [change["between"] for change in flips] == [[0.1, 0.25]]


def test_priors_narrowed_on_the_best_fit_agree_with_a_run_there(quasar):
    centres = {"monopole_mean": -0.19, "dipole_scale": 0.108}
    widths = {"monopole_scale": 0.1, "dipole_width": 0.2}
    vary = {name: [value] for name, value in widths.items()}
    (row,) = sweep(quasar, "dipole/AAA", "null/AAA", vary, fixed=centres, max_runs=0).itertuples()
    model = load_posterior(quasar, quasar.cell("dipole/AAA")).rebuild(None, centres | widths)
    run = estimate_evidence(model)
    assert abs(row.log_z_a - run.log_z) < 4 * np.hypot(row.log_z_a_error, run.log_z_error)


@pytest.mark.parametrize("design", ["pole", "equator", "mixed"])
def test_updates_match_full_runs_on_old_and_new_data(quasar, design):
    rng = np.random.default_rng(1)
    truth = load_posterior(quasar, quasar.cell("dipole/A0A0A0"))
    simulated = list(surveys(truth, truth.problem.designs[design](truth), 2, rng))
    for name in ("dipole/A0A0A0", "null/A0A0A0", "null/AAA"):
        posterior = load_posterior(quasar, cell := quasar.cell(name))
        update = Updater(posterior, rng).for_design(simulated[0])
        for new in simulated:
            found, run = update(new), estimate_evidence(posterior.rebuild(joined(truth.data, new)))
            error = np.linalg.norm([found.shift_error, run.log_z_error, cell.log_z_error])
            assert found.reliable
            assert abs(found.shift - (run.log_z - cell.log_z)) < 4 * error


def test_against_an_unbiased_null_the_designs_rank_as_in_the_paper(quasar):
    table = forecast(quasar, "dipole/A0A0A0", "null/A0A0A0", simulations=200, threshold=5)
    chance = table.set_index("design")["decisive"]
    assert chance["pole"] > chance["mixed"] > chance["equator"]


def test_a_file_of_targets_needs_no_measurements(cli, quasar, tmp_path):
    path = tmp_path / "targets.csv"
    path.write_text("ra,dec,z,sigma,group\n" + "265,-61,2.0,10,VLT\n" * 10)
    command = ("forecast", "study.toml", "dipole/A0A0A0", "null/A0A0A0", "--design", path)
    assert "unit" in cli(*command).err
    (row,) = cli(*command, "--set", "unit=1e-6", "-n", 50, "--format", "json").json
    assert (row["rows"], row["reliable"]) == (10, True)
    assert row["median"] > 1


def test_leaving_a_group_out_matches_runs_without_it(quasar):
    models = ("dipole/A0A0A0", "null/A0A0A0")
    posteriors = [load_posterior(quasar, quasar.cell(name)) for name in models]
    data = posteriors[0].data
    for row in diagnose(quasar, *models, only="groups")["groups"].itertuples():
        a, b = (estimate_evidence(p.rebuild(data[data["group"] != row.group])) for p in posteriors)
        error = np.linalg.norm([row.log_bayes_factor_error, a.log_z_error, b.log_z_error])
        assert abs(row.log_bayes_factor - (a.log_z - b.log_z)) < 4 * error
