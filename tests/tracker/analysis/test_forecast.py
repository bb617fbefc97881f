from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.slopes import DATA, MODELS, density, exact_log_z
from tracker import forecast
from tracker.analysis.forecast.surveys import joined
from tracker.analysis.forecast.updating import Updater
from tracker.analysis.posterior import load_posterior
from tracker.errors import TrackerError
from tracker.figures.forecast import draw
from tracker.store.analyses import list_analyses

TARGETS = pd.DataFrame({"x": [-2.0, -2, 2, 2], "site": "north"})
CENTRED = MODELS.replace("    noise =", "    x = x - x.mean()\n    noise =")


def exact_gains(x, size, rng):
    """ln B from new values at x, drawn from the line's exact predictive density."""
    both, old = np.r_[DATA["x"], x], len(DATA)
    covariance = density("line", both).cov
    gain = covariance[old:, :old] @ np.linalg.inv(covariance[:old, :old])
    spread = covariance[old:, old:] - gain @ covariance[:old, old:]
    y = np.c_[
        np.tile(DATA["y"], (size, 1)), rng.multivariate_normal(gain @ DATA["y"], spread, size)
    ]
    line, flat = (density(h, both).logpdf(y) - exact_log_z(h) for h in ("line", "flat"))
    return line - flat


def update(view, model, new):
    updater = Updater(load_posterior(view, view.cell(model)), np.random.default_rng(0))
    return updater.for_design(new)(new)


def test_quantiles_and_chances_match_the_exact_distribution(cli, slopes):
    Path("targets.csv").write_text("Site;X\n" + "north;-2\nnorth;2\n" * 2)
    arguments = ("--design", "targets.csv", "--threshold", 3, "-n", 600, "--format", "json")
    (row,) = cli("forecast", "study.toml", "line", "flat", *arguments).json
    exact = exact_gains(TARGETS["x"], 100_000, np.random.default_rng(0))
    assert row["reliable"]
    for name, share in (("q05", 0.05), ("median", 0.5), ("q95", 0.95)):
        assert abs((exact < row[name]).mean() - share) < 4 * np.sqrt(share * (1 - share) / 600)
    for name, chance in (
        ("decisive", exact >= 3),
        ("misleading", exact < 0),
        ("decisive_in_all", exact + row["current"] >= 3),
    ):
        assert abs(row[name] - chance.mean()) < 4 * row[f"{name}_error"] < 0.1
    (record,) = list_analyses(slopes.workspace.store, kind="forecast")
    assert record.delivered
    assert "against flat" in draw(record.result).axes[0].get_title()


@pytest.mark.parametrize("model", ["line", "flat"])
def test_an_update_is_the_difference_of_two_evidences(slopes, model):
    new = TARGETS.assign(y=[-1.4, -0.6, 1.9, 0.8])
    found = update(slopes, model, new)
    exact = exact_log_z(model, joined(DATA, new)) - exact_log_z(model)
    assert found.reliable
    assert abs(found.shift - exact) < 4 * found.shift_error < 0.3


def test_updates_that_are_marked_reliable_are_right_however_far_the_new_data_lie(slopes):
    rng = np.random.default_rng(0)
    x = np.linspace(-2, 2, 30)
    new = [
        pd.DataFrame({"x": x, "y": rng.normal(offset + slope * x, 0.5), "site": "north"})
        for offset, slope in rng.normal([0.2, 0.5], 1.5, (60, 2))
    ]
    updater = Updater(load_posterior(slopes, slopes.cell("line")), rng).for_design(new[0])
    found = pd.DataFrame(vars(updater(each)) for each in new)
    exact = [exact_log_z("line", joined(DATA, each)) - exact_log_z("line") for each in new]
    miss, reliable = abs(found["shift"] - exact), found["reason"] == ""
    assert 10 < reliable.sum() < 60
    assert (miss < 4 * found["shift_error"])[reliable].all()
    assert miss[~reliable].max() > 1


def test_a_model_that_depends_on_the_whole_table_is_rebuilt_on_it(variant):
    new = pd.DataFrame({"x": [2.0, 3], "y": [1.2, 1.4], "site": "east"})
    both = joined(DATA, new)
    found = update(variant(models=CENTRED), "line", new)
    exact = exact_log_z("line", both.assign(x=both["x"] - both["x"].mean())) - exact_log_z("line")
    assert found.reliable
    assert abs(found.shift - exact) < 4 * found.shift_error < 0.3


def test_a_prior_that_new_data_widen_is_flagged(variant):
    bounded = "Distribution(stats.uniform, -y.max(), 2 * y.max())"
    view = variant(models=MODELS.replace("Distribution(stats.norm, mean, scale)", bounded))
    assert "support" in update(view, "line", TARGETS.assign(y=[-1, -1, 1, 2.0])).reason


def test_a_design_too_large_for_the_draws_gives_no_numbers(slopes):
    design = pd.DataFrame({"x": [-1e4, 1e4], "site": "north"})
    (row,) = (table := forecast(slopes, "line", "flat", design, simulations=20)).itertuples()
    assert not row.reliable
    assert np.isnan([row.median, row.decisive]).all()
    assert any("No forecast" in note for note in table.attrs["notes"])


def test_the_default_design_repeats_the_data_and_a_seed_repeats_the_result(slopes):
    first, second, third = (
        forecast(slopes, "line", "flat", simulations=20, seed=seed) for seed in (1, 1, 2)
    )
    assert first[["design", "rows"]].to_numpy().tolist() == [["repeat", len(DATA)]]
    assert first["median"][0] == second["median"][0] != third["median"][0]


def test_rows_that_depend_on_the_old_ones_are_refused(variant):
    linked = "pointwise(p).sum(axis=1) - (y - curve(p)).sum(axis=1) ** 2"
    view = variant(models=MODELS.replace("pointwise(p).sum(axis=1)", linked))
    with pytest.raises(TrackerError, match="depend on the present ones"):
        forecast(view, "line", "flat", TARGETS, simulations=20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["flat", "--design", "repaet"], "Did you mean 'repeat'"),
        (["flat", "--design", "no-x.csv"], "lacks the column 'x'"),
        (["flat", "--design", "text.csv"], "row 3, column x"),
        (["flat", "--set", "unit=1"], "Unknown option"),
        (["flat", "-n", 5], "simulations"),
        (["flat", "--threshold", -1], "above 0"),
        (["line"], "differ from each B"),
    ],
)
def test_mistakes_are_refused(cli, slopes, arguments, message):
    Path("no-x.csv").write_text("site,y\nnorth,1\n")
    Path("text.csv").write_text("site,x\nnorth,1\nnorth,far\neast,2\n")
    printed = cli("forecast", "study.toml", "line", *arguments)
    assert printed.code == 1
    assert message in " ".join(printed.err.split())


def test_a_model_that_cannot_simulate_is_told_what_to_add(cli, lines):
    printed = cli("forecast", "study.toml", "line/tight", "flat/tight")
    assert printed.code == 1
    assert "`simulate`" in printed.err
