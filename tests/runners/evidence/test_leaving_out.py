import numpy as np
import pytest
from scipy import stats

from runners import Model, ModelError, estimate_evidence
from runners.evidence.leaving_out import MOST_OBSERVATIONS, SETS_A_BOUND, LeavingOut


def leaving_out(model):
    result = estimate_evidence(model)
    return result, LeavingOut(result.chain.pool, model, np.random.default_rng(0))


def of_terms(priors, pointwise):
    return Model(priors, lambda p: pointwise(p).sum(axis=1), pointwise=pointwise)


def mean_model(y, sd):
    return of_terms({"m": stats.norm(0, 1)}, lambda p: stats.norm.logpdf(y, p["m"][:, None], sd))


def exact(y, covariance, without):
    """Under a N(0, 1) mean."""
    kept = np.delete(np.arange(len(y)), without)
    return stats.multivariate_normal(cov=covariance[np.ix_(kept, kept)] + 1).logpdf(y[kept])


def test_observations_and_groups_match_closed_forms():
    y, covariance = np.array([0.1, 0.9, -0.3, 0.4, 2.5, 0.6]), 0.25 * np.eye(6)
    _, leaving = leaving_out(mean_model(y, 0.5))
    assert leaving.additive
    for subset in ([0], [4], [1, 4], [0, 1, 2, 3, 5]):
        found = leaving.without(np.array(subset))
        assert found.reliable
        assert abs(found.log_z - exact(y, covariance, subset)) < min(4 * found.error, 0.1)


def test_an_observation_that_holds_the_posterior_far_away_is_flagged_and_can_be_run():
    y, sd = np.array([6.0, 6.1, 0.0]), np.array([0.1, 0.1, 0.001])
    _, leaving = leaving_out(mean_model(y, sd))
    assert not leaving.without(np.array([2])).reliable
    result = estimate_evidence(leaving.model_without(np.array([2])))
    assert result.log_z == pytest.approx(exact(y, np.diag(sd**2), [2]), abs=4 * result.log_z_error)


def test_the_largest_value_of_a_uniform_is_flagged():
    """Its weights are smooth, but they miss all that lies between it and the second largest."""
    y = np.array([0.3, 1.0, 2.0, 0.7])
    model = of_terms(
        {"top": stats.uniform(0.1, 9.9)}, lambda p: stats.uniform.logpdf(y, 0, p["top"][:, None])
    )

    def log_z(y):
        return np.log((y.max() ** -2.0 - 10**-2.0) / 2 / 9.9)

    _, leaving = leaving_out(model)
    largest, other = leaving.without(np.array([2])), leaving.without(np.array([1]))
    assert largest.reason == SETS_A_BOUND
    assert log_z(np.delete(y, 2)) - largest.log_z > 1
    assert other.reliable
    assert other.log_z == pytest.approx(log_z(np.delete(y, 1)), abs=4 * other.error)
    result = estimate_evidence(leaving.model_without(np.array([2])))
    assert result.log_z == pytest.approx(log_z(np.delete(y, 2)), abs=4 * result.log_z_error)


def test_a_density_that_only_underflows_is_no_bound():
    y = np.array([0.1, 0.2, 0.15])
    model = of_terms(
        {"m": stats.norm(0, 5)}, lambda p: np.log(stats.norm.pdf(y, p["m"][:, None], 0.1))
    )
    assert leaving_out(model)[1].without(np.array([0])).reliable


def test_correlated_observations_are_left_out_by_their_conditional_densities():
    y = np.array([0.1, 0.9, -0.3, 0.4])
    covariance = 0.25 * 0.6 ** abs(np.subtract.outer(range(4), range(4)))
    precision = np.linalg.inv(covariance)

    def pointwise(p):
        pull = (y - p["m"][:, None]) @ precision / np.diag(precision)
        return stats.norm.logpdf(pull, 0, np.diag(precision) ** -0.5)

    density = stats.multivariate_normal(cov=covariance)
    model = Model(
        {"m": stats.norm(0, 1)},
        lambda p: np.ravel(density.logpdf(y - p["m"][:, None])),
        pointwise=pointwise,
    )
    _, leaving = leaving_out(model)
    found = leaving.without(np.array([1]))
    assert not leaving.additive
    assert found.log_z == pytest.approx(exact(y, covariance, [1]), abs=4 * found.error)


def test_too_many_observations_are_refused():
    pool = estimate_evidence(mean_model(np.zeros(2), 1)).chain.pool
    with pytest.raises(ModelError, match="at most"):
        LeavingOut(pool, mean_model(np.zeros(MOST_OBSERVATIONS + 1), 1), np.random.default_rng(0))
