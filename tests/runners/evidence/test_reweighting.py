import numpy as np
import pytest
from scipy import stats

from runners import Model, estimate_evidence
from runners.evidence.pareto import pareto_k
from runners.evidence.reweighting import Reweighter, subsample


@pytest.fixture(scope="module")
def result():
    """The posterior is N(0.4, 0.2)."""
    model = Model({"x": stats.norm(0, 1)}, lambda p: stats.norm.logpdf(0.5, p["x"], 0.5))
    return estimate_evidence(model)


def tilted(slope):
    """ln of the posterior mean of exp(slope × x)."""
    return 0.4 * slope + 0.2 * slope**2 / 2


def test_no_change_gives_back_the_run(result):
    pool = result.chain.pool
    found = Reweighter(pool, 200)(np.zeros(len(pool.log_weight)))
    assert found.shift == 0
    assert found.log_z == pytest.approx(result.log_z, abs=1e-9)
    assert found.error == pytest.approx(result.log_z_error, rel=0.3)


@pytest.mark.parametrize("size", [2000, 10**6])
@pytest.mark.parametrize("slope", [-4, 1, 3])
def test_a_tilt_matches_its_closed_form(result, slope, size):
    pool = subsample(result.chain.pool, size, np.random.default_rng(1))
    found = Reweighter(pool, 200)(slope * pool.parameters["x"])
    assert len(pool.log_weight) <= size
    assert found.reliable
    assert abs(found.shift - tilted(slope)) < 4 * found.shift_error < 0.3


def test_a_tilt_past_the_draws_is_flagged(result):
    pool = result.chain.pool
    found = Reweighter(pool, 200)(40 * pool.parameters["x"])
    assert abs(found.shift - tilted(40)) > 1
    assert not found.reliable


def test_no_weight_at_all_is_refused(result):
    pool = result.chain.pool
    found = Reweighter(pool, 200)(np.full(len(pool.log_weight), -np.inf))
    assert not found.reliable
    assert np.isnan(found.log_z)


def test_heavy_tails_are_flagged_whatever_the_effective_size(result):
    pool = result.chain.pool
    size = len(pool.log_weight)
    weights = stats.pareto(1 / 0.9).ppf((np.arange(size) + 0.5) / size)
    assert "heavy-tailed" in Reweighter(pool, 1)(np.log(weights) - pool.log_weight).reason


@pytest.mark.parametrize("shape", [-0.3, 0.3, 0.9])
def test_pareto_k_finds_a_known_shape(shape):
    weights = stats.genpareto(shape).rvs(200_000, random_state=2)
    assert pareto_k(weights) == pytest.approx(shape, abs=0.15)
