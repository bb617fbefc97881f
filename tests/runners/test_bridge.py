"""Evidence from given draws, on posteriors that can be drawn from exactly."""

import arviz
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from benchmarks.field import FIELD
from runners import (
    Categorical,
    Checkpoint,
    Model,
    ModelError,
    Ordered,
    Periodic,
    Settings,
    advance,
    estimate_evidence,
    from_transform,
)
from runners.evidence.bridge import bridge
from runners.given import given_samples

Y, NOISE = np.array([0.7, -1.2]), 0.3
SHRINKAGE = 1 / (1 + NOISE**2)
MEAN, SD = SHRINKAGE * Y, NOISE * SHRINKAGE**0.5
LOG_Z = stats.norm(0, np.hypot(1, NOISE)).logpdf(Y).sum()
QUICK = {"particles": 200}


def log_likelihood(p):
    return stats.norm.logpdf(Y, np.column_stack([p["a"], p["b"]]), NOISE).sum(axis=1)


NORMAL = Model({"a": stats.norm(), "b": stats.norm()}, log_likelihood)


def exact_draws(size=3000, seed=0, shift=0.0, stretch=1.0):
    noise = np.random.default_rng(seed).standard_normal((size, 2))
    return dict(zip("ab", (MEAN + SD * (shift + stretch * noise)).T, strict=True))


def require_right(result, log_z=LOG_Z):
    assert result.trusted
    assert abs(result.log_z - log_z) < 4 * result.log_z_error


def doubted(result):
    return result.estimates["bridge"].log_z is None


def test_good_draws_are_bridged_from_in_few_calls():
    result = estimate_evidence(NORMAL, draws=exact_draws(), **QUICK)
    require_right(result)
    assert not doubted(result)
    assert result.likelihood_calls - result.search.calls < 2000 + 3000 / 3 + 50
    assert [s.mean for s in result.summaries] == pytest.approx(MEAN, abs=0.03)
    assert result.criteria["max_log_likelihood"] == pytest.approx(-np.log(2 * np.pi * NOISE**2))


@pytest.mark.parametrize(("shift", "stretch"), [(1, 1), (0, 0.5), (0, 2), (12, 1)])
def test_draws_of_another_posterior_are_doubted_and_ln_z_is_still_right(shift, stretch):
    result = estimate_evidence(NORMAL, draws=exact_draws(shift=shift, stretch=stretch), **QUICK)
    require_right(result)
    assert doubted(result)
    assert [s.sd for s in result.summaries] == pytest.approx([SD, SD], rel=0.05)


def test_burn_in_does_no_harm():
    draws = exact_draws()
    draws["a"][:400] += 5 * np.exp(-np.arange(400) / 100)
    require_right(estimate_evidence(NORMAL, draws=draws, **QUICK))


@pytest.mark.slow
def test_a_mode_that_the_draws_lack_is_found():
    def two_peaks(p):
        peaks = [stats.norm.logpdf(p["a"], at, 0.05) for at in (-1, 1.5)]
        return np.logaddexp(*peaks) + stats.norm.logpdf(p["b"])

    rng, width = np.random.default_rng(0), np.hypot(1, 0.05)
    draws = {"a": rng.normal(-1 / width**2, 0.05 / width, 2000), "b": rng.normal(0, 0.5**0.5, 2000)}
    result = estimate_evidence(Model(NORMAL.priors, two_peaks), draws=draws, **QUICK)
    require_right(result, np.log(stats.norm(0, width).pdf([-1, 1.5]).sum() / (4 * np.pi) ** 0.5))
    assert len(result.modes) == 2


@pytest.mark.slow
def test_the_second_mode_of_a_factor_model_is_found(public_data):
    """From its first mode alone, bridge sampling has given −903.45 in print."""
    public_data("ier.csv")
    known = FIELD["factors-2"]
    draws = pd.DataFrame(
        {k: v.ravel() for k, v in estimate_evidence(known.build()).chain.posterior.items()}
    )
    side = draws[["b21", "b31", "b41", "b51"]].sum(axis=1) > 0
    result = estimate_evidence(known.build(), draws=draws[side == (side.mean() > 0.5)])
    assert abs(result.log_z - known.log_z) < 4 * np.hypot(result.log_z_error, known.error)


def test_weighted_draws_in_order_of_likelihood_serve():
    wide = exact_draws(6000, stretch=2)
    wide = pd.DataFrame(wide).iloc[np.argsort(log_likelihood(wide))]
    weights = np.prod(stats.norm.pdf(wide, MEAN, SD) / stats.norm.pdf(wide, MEAN, 2 * SD), axis=1)
    result = estimate_evidence(NORMAL, draws=wide, weights=weights, **QUICK)
    require_right(result)
    assert not doubted(result)


@pytest.mark.slow
def test_the_error_allows_for_autocorrelation_and_weights():
    """The posterior is N(0, 1) and the reference N(0, 0.7), so ln Z is 0."""
    rng, scores, blocks = np.random.default_rng(0), [], np.arange(3200) // 100

    def log_ratios(x):
        return stats.norm.logpdf(x) - stats.norm.logpdf(x, 0, 0.7)

    for _ in range(100):
        chain = np.repeat(rng.normal(0, 1.3, 160), 20)
        weights = stats.norm.pdf(chain) / stats.norm.pdf(chain, 0, 1.3)
        own = log_ratios(rng.normal(0, 0.7, 4000))
        found = bridge(own, log_ratios(chain), weights / weights.sum(), blocks, 3.0)
        scores.append(found.value / found.error)
    assert abs(np.mean(scores)) < 0.35
    assert 0.8 < np.std(scores) < 1.25


@pytest.mark.slow
def test_every_kind_of_prior_is_placed():
    rng, size, counts, odds = np.random.default_rng(0), 4000, np.array([5, 2, 9]), [0.1, 1, 0.4]
    priors = {
        ("f0", "f1", "f2"): stats.dirichlet([1, 1, 1]),
        ("x", "y"): stats.multivariate_normal([1, 2], [[1, 0.8], [0.8, 1]]),
        ("t0", "t1"): Ordered(stats.expon()),
        "k": Categorical([0, 1, 2]),
        "n": stats.poisson(3),
        "phase": Periodic(),
        "c": lambda p: stats.norm(p["x"], 0.5),
        "fixed": 2.0,
    }

    def log_likelihood(p):
        fractions = np.log([p["f0"], p["f1"], p["f2"]])
        return counts @ fractions + np.log(odds)[p["k"]] - p["n"] + 3 * np.cos(p["phase"])

    columns = [
        rng.dirichlet(counts + 1, size),
        pair := rng.multivariate_normal([1, 2], [[1, 0.8], [0.8, 1]], size),
        np.sort(rng.exponential(size=(size, 2))),
        rng.choice(3, size, p=np.divide(odds, 1.5)),
        rng.poisson(3 / np.e, size),
        rng.vonmises(0, 3, size) % (2 * np.pi),
        rng.normal(pair[:, 0], 0.5),
    ]
    model = Model(priors, log_likelihood)
    draws = pd.DataFrame(np.column_stack(columns), columns=model.prior.names)
    z = model.prior.coordinates_of({name: draws[name].values for name in draws}, rng)
    assert np.allclose(pd.DataFrame(model.prior.transform(z)), draws)
    log_z = special.gammaln(counts + 1).sum() - special.gammaln(19) + np.log(2 * 0.5)
    result = estimate_evidence(model, draws=draws, **QUICK)
    require_right(result, log_z + 3 * (1 / np.e - 1) + np.log(special.i0(3)))
    assert not doubted(result)


def test_the_frugal_preset_takes_hundreds_of_calls():
    result = estimate_evidence(NORMAL, draws=exact_draws(), preset="frugal")
    require_right(result)
    assert result.likelihood_calls < 1000


@pytest.mark.slow
def test_a_bare_transform_makes_a_fresh_run():
    def of_vector(x):
        return stats.norm.logpdf(Y, x, NOISE).sum(axis=1)

    model = from_transform(["a", "b"], special.ndtri, of_vector, vectorised=True)
    result = estimate_evidence(model, draws=exact_draws(), precision=0.05, **QUICK)
    require_right(result)
    assert "rlr" in result.estimates
    assert "hint" in result.modes[0].found_by


def test_a_stuck_chain_only_guides_a_fresh_run():
    model = Model({"a": stats.norm()}, lambda p: stats.norm.logpdf(0.7, p["a"], NOISE))
    result = estimate_evidence(model, draws={"a": np.full(1000, 0.6)}, preset="frugal")
    require_right(result, stats.norm.logpdf(0.7, 0, np.hypot(1, NOISE)))
    assert "too few of them are distinct" in result.estimates["given_draws"].note


@pytest.mark.slow
def test_a_factor_that_peaks_where_the_priors_never_draw_is_normalised():
    def factor(p):
        return np.logaddexp(0, stats.norm.logpdf(p["a"], 6, 0.5) - stats.norm.logpdf(p["a"]))

    model = Model(NORMAL.priors, log_likelihood, log_prior_factor=factor)
    require_right(estimate_evidence(model, draws=exact_draws(), **QUICK), LOG_Z - np.log(2))


def test_pauses_change_nothing():
    settings, draws = Settings(**QUICK), given_samples(exact_draws(shift=1), None, ["a", "b"])
    found, pauses = None, -1
    while found is None or isinstance(found, Checkpoint):
        saved, pauses = found and Checkpoint.from_bytes(found.to_bytes()), pauses + 1
        found = advance(NORMAL, settings, 1, saved, seconds=0, draws=draws)
    assert pauses > 3
    assert found.log_z == advance(NORMAL, settings, 1, draws=draws).log_z


def test_a_small_budget_is_untrusted():
    options = {"max_calls": 5000, "precision": 0.001, "allow_untrusted": True}
    result = estimate_evidence(NORMAL, draws=exact_draws(), **options)
    assert "precision" in [check.name for check in result.diagnostics if not check.passed]
    assert result.likelihood_calls <= 5000


def test_an_inference_data_serves_as_it_is_or_stacked():
    data = arviz.from_dict({"v": (values := np.arange(24.0).reshape(2, 6, 2))})
    for draws in (data, arviz.extract(data, keep_dataset=True)):
        found = given_samples(draws, None, ["v[1]"]).parameters
        assert found["v[1]"].tolist() == values[..., 1].ravel().tolist()


def test_containers_give_one_chain_after_another():
    values = np.arange(24.0).reshape(2, 6, 2)
    names, flat = ["v[0]", "v[1]"], values.reshape(12, 2)
    walkers = {name: values[..., index].T for index, name in enumerate(names)}
    for draws in (
        {"v": values},
        {"v": flat, "other": "x"},
        pd.DataFrame(flat, columns=names).assign(posterior=0),
        walkers,
    ):
        found = given_samples(draws, None, names).parameters
        assert np.column_stack(list(found.values())).tolist() == flat.tolist()


@pytest.mark.parametrize(
    ("draws", "weights", "words"),
    [
        ({"a": np.ones(9)}, None, "lack b"),
        (np.ones((9, 2)), None, "name → array"),
        ({"a": np.ones(9), "b": np.ones(8)}, None, "b has shape"),
        ({"a": np.ones(2), "b": ["x", "y"]}, None, "not all numbers"),
        ({"a": np.ones(2), "b": np.ones(2)}, [-1.0, -2.0], "logarithms"),
        (None, [1.0], "give the draws too"),
    ],
)
def test_malformed_draws_are_refused(draws, weights, words):
    with pytest.raises(ModelError, match=words):
        estimate_evidence(NORMAL, draws=draws, weights=weights)


@pytest.mark.parametrize("given", [{}, {"preset": "frugal"}, {"draws": exact_draws()}])
@pytest.mark.slow
def test_a_factor_on_the_prior_is_normalised_and_kept_out_of_ln_l(given):
    wide = {"a": stats.norm(0, 2), "b": stats.norm()}
    model = Model(wide, log_likelihood, log_prior_factor=lambda p: 40 - 0.375 * p["a"] ** 2)
    result = estimate_evidence(model, precision=0.05, **QUICK, **given)
    require_right(result)
    pool = result.chain.pool
    assert pool.log_likelihood == pytest.approx(log_likelihood(pool.parameters))
    assert pool.log_prior == pytest.approx(NORMAL.log_prior(pool.parameters), abs=0.02)
    assert not result.criteria
