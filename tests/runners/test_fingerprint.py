import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from runners import Direction, Distribution, Model, Periodic, estimate_evidence
from runners.fingerprint import Observed, PosteriorProbe, Probe

Y = np.array([0.3, -1.2, 2.5, 0.7])
MODEL = Model(
    {"mu": stats.norm(), "k": stats.randint(0, 2)},
    lambda p: stats.norm.logpdf(Y, p["mu"][:, None], np.array([1, 2])[p["k"], None]).sum(axis=1),
    observed=Y,
)
PROBE = Probe.from_json(json.loads(json.dumps(Probe.of(MODEL).to_json(), allow_nan=False)))


def test_rounding_is_no_change():
    assert PROBE.matches(replace(MODEL, log_likelihood=lambda p: MODEL.log_likelihood(p) + 1e-12))


@pytest.mark.parametrize(
    ("change", "same_prior", "same_likelihood"),
    [
        ({"log_likelihood": lambda p: MODEL.log_likelihood(p) + 1e-4}, True, False),
        ({"power": 0.5}, True, False),
        ({"priors": {**MODEL.priors, "mu": stats.norm(0, 1.001)}}, False, True),
        ({"constraint": lambda p: p["mu"] > 0}, False, True),
        ({"priors": {**MODEL.priors, "extra": stats.norm()}}, False, False),
    ],
)
def test_a_change_is_put_down_to_prior_or_likelihood(change, same_prior, same_likelihood):
    model = replace(MODEL, **change)
    assert (PROBE.same_prior(model), PROBE.same_likelihood(model)) == (same_prior, same_likelihood)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observed": Y[::-1] * (1 + 1e-15)}, ""),
        ({"observed": Y[:3]}, "4 and 3 observed values"),
        ({"observed": Y + np.array([1e-6, -1e-6, 0, 0])}, "different observed values"),
        ({"unit": "mK"}, "different units"),
        ({"power": 0.25}, "different powers"),
    ],
)
def test_only_the_same_observations_compare(change, words):
    difference = Observed.of(MODEL).difference(Observed.of(replace(MODEL, **change)))
    assert words in difference
    assert bool(words) == bool(difference)


def test_other_outcomes_with_the_same_tally_do_not_compare():
    first, second = (Observed.of(replace(MODEL, observed=y)) for y in ([1, 0, 0, 1], [0, 1, 0, 1]))
    assert "different observed values" in first.difference(second)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_posterior_probe_passes_its_own_model_and_allows_a_tenth_of_the_error(preset):
    def log_likelihood(p):
        angles = np.cos(p["phase"]) + np.sin(np.radians(p["dec"]))
        return MODEL.log_likelihood(p) + 3 * angles - p["b"] ** 2 - 1e7

    priors = {
        **MODEL.priors,
        "phase": Periodic(),
        ("ra", "dec"): Direction(),
        "b": lambda p: Distribution(stats.norm, p["mu"], 1),
    }
    model = Model(priors, log_likelihood, constraint=lambda p: p["mu"] > 0)
    result = estimate_evidence(model, precision=0.1, preset=preset, allow_untrusted=True)
    stored = json.dumps(PosteriorProbe.of_run(model, result).to_json(), allow_nan=False)
    probe = PosteriorProbe.from_json(json.loads(stored))
    for share, same in ((0, True), (0.05, True), (0.2, False)):
        shift = share * result.log_z_error
        other = replace(model, log_likelihood=lambda p, shift=shift: log_likelihood(p) + shift)
        assert probe.matches(other) == probe.matches_at(other, result.chain.pool, 400) == same
