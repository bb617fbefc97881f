"""The whole of the paper's Table 1, against importance sampling and quadrature."""

import numpy as np
import pytest

from benchmarks.known import QUASAR_TABLE, quasar
from runners import estimate_evidence
from tracker.papers.quasar import PROBLEM


@pytest.fixture(scope="module")
def catalogue(public_data):
    public_data("full-parse.tsv")
    return PROBLEM.datasets["king2012"]({})


@pytest.mark.slow
@pytest.mark.parametrize("hypothesis", PROBLEM.hypotheses)
@pytest.mark.parametrize("error_model", QUASAR_TABLE)
def test_evidence_is_the_exact_value(catalogue, error_model, hypothesis):
    result = estimate_evidence(PROBLEM.build(catalogue, hypothesis, error_model, {}))
    known = quasar(error_model, hypothesis)
    assert result.trusted
    assert result.log_z_error <= 0.02
    assert abs(result.log_z - known.log_z) < 4 * np.hypot(result.log_z_error, known.error)
