import logging
import sys

import cobaya
import numpy as np
import pytest
from scipy import integrate, stats

import tracker
from runners import ModelError, estimate_evidence, from_cobaya
from tracker.importers.finding import read_result


def measured(gap):
    return -0.5 * ((gap - 0.3) / 0.2) ** 2 - np.log(0.2 * np.sqrt(2 * np.pi))


def info(**more):
    unit = {"prior": {"min": 0, "max": 1}, "drop": True, "proposal": 0.2}
    params = {"a": unit, "b": dict(unit), "gap": "lambda a, b: a - b"}
    return {"likelihood": {"measured": measured}, "params": params, **more}


@pytest.mark.parametrize(
    ("external", "factor"),
    [
        ("lambda gap: 7 - 3 * gap", lambda gap: np.exp(-3 * gap)),
        ("lambda a, b: 0.0 if a > b else -np.inf", lambda gap: gap > 0),
    ],
)
def test_an_external_prior_is_normalised(external, factor):
    def integral(function):
        return integrate.quad(lambda g: (1 - abs(g)) * factor(g) * function(g), -1, 1, points=[0])[
            0
        ]

    result = estimate_evidence(from_cobaya(info(prior={"more": external})), preset="frugal")
    log_z = np.log(integral(stats.norm(0.3, 0.2).pdf) / integral(np.ones_like))
    assert abs(result.log_z - log_z) < 4 * result.log_z_error
    pool = result.chain.pool
    gaps = pool.parameters["a"] - pool.parameters["b"]
    assert pool.log_likelihood == pytest.approx(measured(gaps))


def test_logging_is_left_alone(capfd):
    before = list(logging.root.handlers), logging.root.level, sys.excepthook
    from_cobaya(info(prior={"more": "lambda a: -a"}))
    assert (logging.root.handlers, logging.root.level, sys.excepthook) == before
    assert not capfd.readouterr().out


def test_an_improper_prior_is_refused_by_name():
    given = info()
    given["params"]["b"]["prior"] = {"min": 0, "max": np.inf}
    with pytest.raises(ModelError, match=r"\bb\b"):
        estimate_evidence(from_cobaya(given))


def test_a_tempered_chain_is_cooled_and_an_unconverged_one_refused(folder):
    params = {"gap": {"prior": {"min": -5, "max": 5}, "proposal": 0.4, "ref": 0.3}}
    mcmc = {"temperature": 3, "seed": 1, "Rminus1_stop": 0.005, "learn_every": 400}
    cobaya.run(info(params=params, sampler={"mcmc": mcmc}, output="hot"))
    samples = read_result("hot").samples
    gaps = samples.parameters["gap"] - 0.3
    assert np.average(gaps**2, weights=np.exp(samples.log_weight)) == pytest.approx(0.04, rel=0.15)
    assert samples.log_likelihood == pytest.approx(measured(gaps + 0.3), abs=1e-5)
    cobaya.run(info(params=params, sampler={"mcmc": mcmc | {"max_samples": 50}}, output="short"))
    with pytest.raises(tracker.TrackerError, match="not converged"):
        read_result("short")
