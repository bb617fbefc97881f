import numpy as np
import pymbar
import pytest
from scipy import stats

from runners.evidence import rlr
from runners.evidence.estimators import standard_error

BETAS = np.array([0, 0.01, 0.1, 1])
EXACT = -0.5 * np.log(1 + 100 * BETAS)  # For a unit normal prior and ln L = −50 x².
REFERENCE = stats.norm(0.05, 0.15)


def draw(seed, each=400, reference=800):
    rng = np.random.default_rng(seed)
    tempered = np.exp(EXACT)[:, None] * rng.standard_normal((4, each))
    x = np.append(tempered, REFERENCE.rvs(reference, rng))
    rung = np.repeat(np.arange(5), [each] * 4 + [reference])
    return -50 * x**2, REFERENCE.logpdf(x) - stats.norm.logpdf(x), rung


def test_tempered_rungs_alone_agree_with_pymbar():
    log_likelihood, log_reference, rung = draw(1, reference=0)
    ours = rlr.solve(BETAS, log_likelihood, log_reference, rung)
    theirs = pymbar.MBAR(-BETAS[:, None] * log_likelihood, [400] * 4)
    assert ours.log_normalisers[:-1] == pytest.approx(-theirs.f_k, abs=1e-6)


def test_with_a_reference_it_agrees_with_pymbar():
    # Two densities of known normalisation are, to MBAR, one state: their mixture.
    log_likelihood, log_reference, rung = draw(2)
    known = np.logaddexp(np.log(1 / 3), np.log(2 / 3) + log_reference)
    theirs = pymbar.MBAR(-np.vstack([known, BETAS[1:, None] * log_likelihood]), [1200] + [400] * 3)
    ours = rlr.solve(BETAS, log_likelihood, log_reference, rung)
    assert ours.log_normalisers[:-1] == pytest.approx(-theirs.f_k, abs=1e-6)


def test_a_huge_constant_in_ln_l_only_shifts_the_result():
    log_likelihood, log_reference, rung = draw(3)
    plain, shifted = (rlr.solve(BETAS, log_likelihood + c, log_reference, rung) for c in (0, -1e8))
    assert shifted.log_z + 1e8 == pytest.approx(plain.log_z, abs=1e-5)


def test_replica_errors_match_the_scatter():
    pulls = []
    for seed in range(300):
        log_likelihood, log_reference, rung = draw(seed)
        fit = rlr.solve(BETAS, log_likelihood, log_reference, rung)
        error = standard_error(fit.influence(rung, np.arange(len(rung)) % 40)[:, -2])
        pulls.append((fit.log_z - EXACT[-1]) / error)
    assert np.std(pulls) == pytest.approx(1.03, abs=0.14)  # Student's t with 39 degrees
    assert abs(np.mean(pulls)) < 0.2
