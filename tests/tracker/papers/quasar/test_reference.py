"""The whole of the paper's Table 1, against importance sampling and quadrature."""

import pytest

from runners import estimate_evidence
from tracker.papers.quasar import PROBLEM

# Exact ln Z under null, monopole and dipole, to 0.003. These are not the published values.
EXACT = {
    "AAA": (-607.833, -608.156, -609.259),
    "A0A0A0": (-615.930, -615.746, -610.160),
    "BBB": (-618.853, -619.282, -620.489),
    "B0B0B0": (-629.108, -630.183, -622.696),
    "CCC": (-607.748, -608.042, -608.687),
    "C0C0C0": (-615.032, -613.609, -610.801),
    "DDD": (-626.174, -626.580, -617.321),
    "D0D0D0": (-628.367, -629.034, -617.341),
    "CAD": (-615.102, -615.780, -614.483),
    "CAA": (-607.821, -608.147, -609.254),
}


@pytest.fixture(scope="module")
def catalogue(public_data):
    public_data("full-parse.tsv")
    return PROBLEM.datasets["king2012"]({})


@pytest.mark.slow
@pytest.mark.parametrize("hypothesis", PROBLEM.hypotheses)
@pytest.mark.parametrize("error_model", EXACT)
def test_evidence_is_the_exact_value(catalogue, error_model, hypothesis):
    result = estimate_evidence(PROBLEM.build(catalogue, hypothesis, error_model, {}))
    exact = EXACT[error_model][PROBLEM.hypotheses.index(hypothesis)]
    assert result.trusted
    assert result.log_z_error <= 0.02
    assert result.log_z == pytest.approx(exact, abs=0.08)
