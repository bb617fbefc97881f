"""A chain in NetCDF and GetDist, read back by ArviZ and GetDist themselves, and its figures."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import special, stats

from runners import Model, estimate_evidence
from tracker import style
from tracker.artifacts import figures, getdist, netcdf
from tracker.errors import TrackerError

NAMES = ["Δα/α", "draw", "chain", "sample", ".", "a b ", "a_b_", "50%", "%2F", r"$\x^$", "_nc4_x"]
MEAN, SD = 0.8, np.sqrt(0.2)  # The posterior of each, for a N(0, 1) prior and a datum 1 ± 0.5.


def gaussians(names):
    return Model(
        {name: stats.norm(0, 1) for name in names},
        lambda p: sum(-2 * (1 - p[name]) ** 2 for name in names),
    )


@pytest.fixture(scope="module")
def result():
    return estimate_evidence(gaussians(NAMES), precision=0.05, chain_megabytes=2)


@pytest.fixture(scope="module")
def fixed():
    return estimate_evidence(Model({}, lambda p: np.array([-3.0])))


def opened(chain, folder):
    import arviz

    (folder / "chain.nc").write_bytes(netcdf.to_bytes(chain, {"seed": 1}))
    return arviz.from_netcdf(folder / "chain.nc")


@pytest.mark.parametrize("which", ["result", "fixed"])
def test_a_chain_comes_back_to_the_last_bit(which, request):
    chain = request.getfixturevalue(which).chain
    content = netcdf.to_bytes(chain, {})
    again = netcdf.from_bytes(content)
    np.testing.assert_equal(asdict(again), asdict(chain))
    assert list(again.pool.parameters) == list(again.posterior) == list(chain.posterior)
    assert netcdf.to_bytes(again, {}) == content


def test_arviz_finds_the_posterior_and_the_weights_give_the_evidence(result, tmp_path):
    import arviz

    data = opened(result.chain, tmp_path)
    summary = arviz.summary(data, kind="stats")
    assert len(summary) == len(NAMES)
    assert "Δα%2Fα" in summary.index
    np.testing.assert_allclose(summary["mean"], MEAN, atol=0.08)
    exact = len(NAMES) * (np.log(SD) - 0.4)
    log_z = special.logsumexp(data.tempered_stats["log_weight"])
    assert log_z == pytest.approx(exact, abs=4 * result.log_z_error)
    assert (tmp_path / "chain.nc").stat().st_size < 2.2e6


def test_arviz_opens_the_chain_of_a_model_with_no_parameter(fixed, tmp_path):
    assert opened(fixed.chain, tmp_path).sample_stats["total_log_likelihood"].item() == -3


def test_getdist_finds_the_posterior(result, tmp_path):
    from getdist import loadMCSamples

    for name, content in getdist.to_files(result.chain, "run").items():
        (tmp_path / name).write_bytes(content)
    samples = loadMCSamples(str(tmp_path / "run"), no_cache=True)
    assert len(set(samples.getParamNames().list())) == len(NAMES)
    np.testing.assert_allclose(samples.getMeans(), MEAN, atol=0.04)
    np.testing.assert_allclose(np.sqrt(samples.getVars()), SD, atol=0.04)


def test_getdist_is_refused_with_no_parameter(fixed):
    with pytest.raises(TrackerError, match="no parameter"):
        getdist.to_files(fixed.chain, "run")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("which", ["result", "fixed"])
def test_figures_draw_whatever_the_names(which, request):
    found = request.getfixturevalue(which)
    traces = figures.traces_figure(found.chain, r"$\x^$", {"draw": "km"})
    drawn = (traces, figures.ladder_figure(found.chain), figures.diagnostics_figure(found, "$^$"))
    assert all(style.to_bytes(figure, dpi=40).startswith(b"\x89PNG") for figure in drawn)
    labels = [axes.get_ylabel() for axes in traces.axes[::2]]
    assert labels == ["ln L", *(n + " [km]" * (n == "draw") for n in found.chain.posterior)]


def test_the_stored_figure_names_what_failed(result):
    failed = replace(result.diagnostics[0], passed=False)
    figure = figures.diagnostics_figure(replace(result, diagnostics=[failed]), "")
    assert f"UNTRUSTED: {failed.name}" in figure.get_suptitle()


@pytest.mark.slow
def test_a_large_model_s_chain_stays_under_ten_megabytes():
    large = estimate_evidence(gaussians([f"x{i}" for i in range(30)]), allow_untrusted=True)
    assert len(netcdf.to_bytes(large.chain, {})) < 10e6
