"""The evidence of each kind of model, against a closed form."""

import math

import numpy as np
import pytest
from scipy import special, stats

from benchmarks import cases
from benchmarks.known import HARD, PROBLEMS
from runners import (
    Checkpoint,
    Direction,
    Distribution,
    Model,
    ModelError,
    Periodic,
    Settings,
    UntrustedError,
    advance,
    estimate_evidence,
)
from runners.priors.angles import unit_vectors

UNIT = Distribution(stats.norm)
PEAK = Model({"x": UNIT, "y": UNIT}, lambda p: -50 * ((p["x"] - 1) ** 2 + p["y"] ** 2))
COUNTS = np.array([4, 5, 3, 6, 4, 1, 0, 2, 1, 1, 0, 1])


def change_point():
    before, n = np.cumsum(COUNTS), len(COUNTS)

    def log_likelihood(p):
        early, k = before[p["k"] - 1], p["k"]
        late = before[-1] - early
        return early * np.log(p["a"]) - k * p["a"] + late * np.log(p["b"]) - (n - k) * p["b"]

    def log_gamma_integral(events, time):
        return special.gammaln(events + 1) - (events + 1) * np.log(time + 1)

    k = np.arange(1, n)
    terms = log_gamma_integral(before[:-1], k) + log_gamma_integral(before[-1] - before[:-1], n - k)
    priors = {"k": stats.randint(1, n), "a": stats.expon(), "b": stats.expon()}
    return Model(priors, log_likelihood), special.logsumexp(terms) - np.log(n - 1)


def selection(switch):
    """Two coefficients with vague priors, each switched on or off: four far-apart modes."""
    measured = np.array([1.0, 0.43])

    def log_likelihood(p):
        means = np.column_stack([(p["g"] > 0.5) * p["b"], (p["h"] > 0.5) * p["c"]])
        return stats.norm.logpdf(means, measured, 0.1).sum(axis=1)

    priors = dict.fromkeys("gh", switch) | dict.fromkeys("bc", stats.norm(0, 1000))
    each = stats.norm.pdf(measured, 0, 0.1) + stats.norm.pdf(measured, 0, np.hypot(0.1, 1000))
    return Model(priors, log_likelihood), np.log(each / 2).sum()


def nested(size=4, offset=0.3):
    """One switch over several coefficients: heat melts one mode away, and leaves the other."""

    def log_likelihood(p):
        means = p["on"] * np.array([p[f"b{index}"] for index in range(size)])
        return stats.norm.logpdf(means, offset, 0.1).sum(axis=0)

    priors = {"on": stats.bernoulli(0.5)} | {f"b{i}": stats.norm(0, 10) for i in range(size)}
    each = stats.norm.logpdf(offset, 0, [0.1, np.hypot(0.1, 10)])
    return Model(priors, log_likelihood), special.logsumexp(size * each) - np.log(2)


def far_count(prior, count):
    k = np.arange(300)
    model = Model({"k": prior}, lambda p: -((p["k"] - count) ** 2) / 8)
    return model, special.logsumexp(prior.logpmf(k) - (k - count) ** 2 / 8)


CASES = {
    "nested": nested(),
    "discrete switches": selection(stats.bernoulli(0.5)),
    "continuous switches": selection(stats.uniform()),
    "far in a binomial's tail": far_count(stats.binom(200, 0.1), 66),
    "mass beyond the largest float": (
        Model(
            {"v": stats.invgamma(0.001, scale=0.001)}, lambda p: -5 * np.log(p["v"]) - 4 / p["v"]
        ),
        0.001 * np.log(0.001)
        + special.gammaln(5.001)
        - special.gammaln(0.001)
        - 5.001 * np.log(4.001),
    ),
    "scalar": (
        Model({"x": UNIT}, lambda p: -2 * math.pow(p["x"] - 1, 2), vectorised=False),
        stats.norm.logpdf(1, 0, 1.25**0.5) + np.log(0.5 * np.sqrt(2 * np.pi)),
    ),
    "flat": (Model({"x": UNIT}, lambda p: 0 * p["x"] - 3), -3),
    "power": (Model({"x": UNIT}, lambda p: -6 * p["x"] ** 2, power=0.25), -np.log(2)),
    "phase on the seam": (
        Model({"phase": Periodic()}, lambda p: 400 * (np.cos(p["phase"]) - 1)),
        np.log(special.i0e(400)),
    ),
    "direction at the cut": (
        Model({("l", "b"): Direction()}, lambda p: -3e3 * (unit_vectors(p["l"], p["b"])[:, 0] + 1)),
        -np.log(6e3),
    ),
    "discrete": change_point(),
    "only discrete": (
        Model({"k": stats.binom(10, 0.5)}, lambda p: p["k"] * np.log(3.0)),
        10 * np.log(2),
    ),
    "constrained": (
        Model(
            dict.fromkeys("ab", stats.uniform()),
            lambda p: np.log(p["b"] - p["a"]),  # NaN outside the constraint
            constraint=lambda p: p["a"] < p["b"],
        ),
        -np.log(3),
    ),
    "mostly impossible": (
        Model(
            dict.fromkeys("xy", stats.uniform(-5, 10)),
            lambda p: np.where(np.hypot(p["x"], p["y"]) < 0.2, 0, -np.inf),
        ),
        np.log(np.pi * 0.04 / 100),
    ),
    "huge negative for impossible": (
        Model({"x": UNIT}, lambda p: np.where(p["x"] > 1, 0, -1e300)),
        stats.norm.logsf(1),
    ),
    "ln L spans 1e12": (
        Model(
            dict.fromkeys("xy", stats.uniform(-1e3, 2e3)),
            lambda p: stats.norm.logpdf([p["x"], p["y"]], 123, 1e-3).sum(axis=0),
        ),
        -2 * np.log(2e3),
    ),
    "far in the prior's tail": (
        Model({"x": UNIT}, lambda p: stats.norm.logpdf(p["x"], 12, 0.1)),
        stats.norm.logpdf(12, 0, 1.01**0.5),
    ),
    "centred spike": (HARD["spike-centred-10"].build(), HARD["spike-centred-10"].log_z),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CASES)
def test_evidence_is_the_closed_form(name):
    model, exact = CASES[name]
    result = estimate_evidence(model)
    assert result.log_z_error <= 0.02
    assert abs(result.log_z - exact) < 4 * result.log_z_error
    assert special.logsumexp(result.chain.pool.log_weight) == pytest.approx(result.log_z)


def test_a_model_with_no_parameter_is_its_likelihood():
    result = estimate_evidence(Model({}, lambda p: -7.25, observed=[1, 2, 3]))
    assert (result.log_z, result.log_z_error, result.trusted) == (-7.25, 0, True)
    assert result.criteria["bic"] == 14.5


def test_an_angle_is_summarised_across_its_seam():
    (phase,) = estimate_evidence(CASES["phase on the seam"][0]).summaries
    assert np.cos(phase.mean) > 0.999
    assert phase.sd == pytest.approx(0.05, rel=0.05)


def test_cross_checks_and_divergence_are_right():
    result = estimate_evidence(PEAK)
    exact = np.log(1 / 101) - 50 / 101
    for name in ("stepping_stone", "importance"):
        assert abs(result.estimates[name].log_z - exact) < 4 * result.estimates[name].error
    assert result.estimates["thermodynamic"].log_z == pytest.approx(exact, abs=0.5)
    divergence = next(d.value for d in result.diagnostics if d.name == "kl_divergence")
    assert divergence == pytest.approx(np.log(101) - 1 + 1 / 101 + (100 / 101) ** 2 / 2, abs=0.03)


def test_a_tighter_precision_is_reached():
    result = estimate_evidence(PEAK, precision=0.0004)
    assert result.log_z_error <= 0.0004
    assert abs(result.log_z - (np.log(1 / 101) - 50 / 101)) < 4 * result.log_z_error


@pytest.mark.parametrize("budget", [5000, 12_000, 30_000, 200_000])
def test_a_spent_budget_is_kept_to_and_gives_no_trust(budget):
    result = estimate_evidence(PEAK, precision=1e-4, max_calls=budget, allow_untrusted=True)
    assert result.likelihood_calls <= budget
    assert not result.trusted
    with pytest.raises(UntrustedError, match="Raise max_calls"):
        estimate_evidence(PEAK, precision=1e-4, max_calls=budget)


def test_every_call_is_counted():
    seen = []
    model = Model(PEAK.priors, lambda p: seen.append(len(p["x"])) or PEAK.log_likelihood(p))
    assert estimate_evidence(model).likelihood_calls == sum(seen)


@pytest.mark.parametrize(
    "name",
    [
        "direction at the cut",
        "constrained",
        "banana",
        pytest.param("two_sinusoids", marks=pytest.mark.slow),
    ],
)
def test_pausing_after_every_step_changes_nothing(name):
    model = CASES[name][0] if name in CASES else (PROBLEMS | cases.CASES)[name].build()
    whole, paused, pauses = estimate_evidence(model, seed=7), None, 0
    while isinstance(paused := advance(model, Settings(), 7, paused, seconds=0), Checkpoint):
        paused, pauses = Checkpoint.from_bytes(paused.to_bytes()), pauses + 1
    assert pauses > 5
    assert (paused.estimates, paused.summaries) == (whole.estimates, whole.summaries)
    assert (paused.modes, paused.search) == (whole.modes, whole.search)
    assert paused.likelihood_calls == whole.likelihood_calls
    assert estimate_evidence(model, seed=8).log_z != whole.log_z


def test_a_damaged_checkpoint_is_refused():
    checkpoint = advance(PEAK, Settings(), 1, seconds=0)
    content, numbers = checkpoint.to_bytes(), checkpoint.state.arrays[-1].tobytes(order="A")
    for damaged in (content[:-200], content.replace(numbers, b"\7" + numbers[1:]), b""):
        with pytest.raises(ModelError, match="damaged"):
            Checkpoint.from_bytes(damaged)


def test_a_checkpoint_of_another_format_is_refused(monkeypatch):
    content = advance(PEAK, Settings(), 1, seconds=0).to_bytes()
    monkeypatch.setattr("runners.checkpoint.FORMAT", 1000)
    with pytest.raises(ModelError, match="another version"):
        Checkpoint.from_bytes(content)


def test_the_size_of_a_chain_changes_no_estimate():
    small, large = (estimate_evidence(PEAK, chain_megabytes=size) for size in (0.5, 9))
    assert (small.estimates, small.criteria) == (large.estimates, large.criteria)


def test_thinned_draws_keep_the_posterior_and_the_size():
    pool = estimate_evidence(PEAK, chain_megabytes=0.5).chain.pool
    weights = special.softmax(pool.log_weight)
    assert len(weights) * 8 * 8 < 0.5e6 < pool.tempering.counts.sum() * 8 * 8
    assert weights @ pool.parameters["x"] == pytest.approx(100 / 101, abs=0.008)
    assert weights @ pool.parameters["y"] ** 2 == pytest.approx(1 / 101, rel=0.1)
    # Undoing the likelihood must give back the prior's mass, which the hot rungs carry.
    assert special.logsumexp(pool.log_weight - pool.log_likelihood) == pytest.approx(0, abs=0.1)


@pytest.mark.slow
def test_the_papers_design_has_ten_rungs_and_no_reference():
    result = estimate_evidence(PEAK, preset="paper", precision=0.2)
    assert result.chain.pool.tempering.counts.tolist() == [10_000] * 10 + [0]
    assert result.chain.ladder.acceptance[-1] == pytest.approx(0.4, abs=0.07)
    assert abs(result.log_z - (np.log(1 / 101) - 50 / 101)) < 4 * result.log_z_error
