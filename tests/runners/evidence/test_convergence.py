import arviz
import numpy as np
import pytest
from scipy import signal, stats

from runners.evidence.convergence import bulk_effective_size, r_hat
from runners.evidence.pareto import pareto_k


@pytest.mark.parametrize("memory", [0.3, 0.8])
def test_r_hat_and_effective_size_agree_with_arviz(memory):
    noise = np.random.default_rng(1).standard_normal((16, 600))
    traces = signal.lfilter([1], [1, -memory], noise)[:, 100:]
    assert r_hat(traces) == pytest.approx(arviz.rhat(traces, method="z_scale"))
    assert bulk_effective_size(traces) == pytest.approx(arviz.ess(traces), rel=0.05)


def test_chains_stuck_apart_have_a_large_r_hat():
    assert r_hat(np.repeat([[0], [1]], 20, axis=1)) > 10


@pytest.mark.parametrize("shape", [0.2, 0.9])
def test_pareto_k_finds_a_known_tail(shape):
    weights = stats.genpareto(shape).rvs(200_000, np.random.default_rng(2))
    assert pareto_k(weights) == pytest.approx(shape, abs=0.15)
