import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

from runners import ModelError
from runners.arrays import select
from runners.evaluator import log_likelihood, pointwise_log_likelihood
from runners.problems.cmb import HYPOTHESES, build, sky_of
from tests.cmb import MULTIPOLES, ORDERS, about_axes, log_bayes_factors, order_powers, simulated_sky

SKY = simulated_sky(1)


def real_modes(alm):
    return np.concatenate([alm.real[:1], np.sqrt(2) * alm.real[1:], np.sqrt(2) * alm.imag[1:]])


def covariance(draw, hypothesis, ell):
    """Of a multipole's Galactic modes, from Eq. 7 and Wigner's matrices."""
    mean_variance = draw[f"D{ell}"] * 2 * np.pi / (ell * (ell + 1))
    if ell not in ORDERS.get(hypothesis, {}):
        return mean_variance * np.eye(2 * ell + 1)
    m = np.r_[0 : ell + 1, 1 : ell + 1]
    relative = np.where(m == draw.get(f"m{ell}", ell), 1, draw["epsilon"])
    rotation = []
    for mode in np.eye(2 * ell + 1):
        alm = np.r_[mode[0], (mode[1 : ell + 1] + 1j * mode[ell + 1 :]) / np.sqrt(2)]
        table = pd.DataFrame({"l": ell, "m": range(ell + 1), "re": alm.real, "im": alm.imag})
        rotation.append(
            real_modes(about_axes(table, ell, [draw["longitude"]], draw["latitude"])[0])
        )
    return (rotation * (mean_variance * relative / relative.mean())) @ np.transpose(rotation)


def galactic_modes(table, ell):
    return real_modes((table.re + 1j * table.im)[table.l == ell].to_numpy())


@pytest.mark.parametrize("hypothesis", HYPOTHESES)
def test_likelihood_and_pointwise_are_those_of_a_multivariate_normal(hypothesis):
    model = build(SKY, hypothesis, "", {})
    draws = model.prior.sample(4, np.random.default_rng(1))
    totals, pointwise = log_likelihood(model, draws), pointwise_log_likelihood(model, draws)
    for index in range(4):
        total, conditionals = 0.0, []
        for ell in MULTIPOLES:
            x, matrix = galactic_modes(SKY, ell), covariance(select(draws, index), hypothesis, ell)
            whole = stats.multivariate_normal(cov=matrix).logpdf(x)
            total += whole
            for others in ~np.eye(len(x), dtype=bool):
                rest = stats.multivariate_normal(cov=matrix[others][:, others]).logpdf(x[others])
                conditionals.append(whole - rest)
        assert totals[index] == pytest.approx(total)
        assert pointwise[index] == pytest.approx(conditionals)
    assert model.observed == pytest.approx(
        np.concatenate([galactic_modes(SKY, k) for k in MULTIPOLES])
    )
    assert model.labels[:5] == ["Re a(2,0)", "Re a(2,1)", "Re a(2,2)", "Im a(2,1)", "Im a(2,2)"]


def test_shares_agree_with_wigner_matrices_up_to_the_highest_multipole():
    table, longitudes = simulated_sky(2, range(2, 13)), np.array([0.0, 77.0, 301.0])
    shares = sky_of(table).shares(longitudes, np.full(3, -24.0))
    for ell in (2, 7, 12):
        powers = order_powers(table, ell, longitudes, [-24.0])
        assert shares[ell - 2, : ell + 1] == pytest.approx(powers.T / powers[0].sum())


def test_simulated_skies_have_the_covariance_of_the_model():
    draw = {"longitude": 40.0, "latitude": 25.0, "epsilon": 0.1, "m2": 0, "m3": 2}
    draw |= {"D2": 300, "D3": 900, "D4": 500, "D5": 1000}
    model, rng = build(SKY, "m-preference-l23", "", {}), np.random.default_rng(1)
    skies = [sky_of(model.simulate(draw, rng)) for _ in range(1000)]
    modes = np.array([sky.modes[sky.exists] for sky in skies])
    for ell in MULTIPOLES:
        root = np.linalg.cholesky(covariance(draw, "m-preference-l23", ell))
        white = np.linalg.solve(root, modes[:, ell**2 - 4 : (ell + 1) ** 2 - 4].T)
        assert white @ white.T / 1000 == pytest.approx(np.eye(2 * ell + 1), abs=0.18)


@pytest.mark.parametrize("measure", ["joint", "conditional"])
def test_prior_draws_give_the_bayes_factor_of_a_quadrature_in_the_papers_parameters(measure):
    def log_evidence(hypothesis):
        model = build(SKY[SKY.l < 4], hypothesis, "", {"measure": measure, "power_bound": 2000})
        draws = model.prior.sample(150_000, np.random.default_rng(1))
        return logsumexp(log_likelihood(model, draws))

    exact = log_bayes_factors(SKY, ORDERS["m-preference-l23"], 2000)[measure]
    assert log_evidence("m-preference") - log_evidence("isotropic") == pytest.approx(
        exact, abs=0.03
    )


def test_the_joint_prior_is_flat_in_the_papers_parameters():
    model = build(SKY, "m-preference", "", {})
    p = model.prior.sample(50, np.random.default_rng(1))
    log_density = model.prior.log_density(p) - np.log(np.cos(np.radians(p["latitude"])))
    for ell in MULTIPOLES:  # dD_l / dc_l, but for a constant
        modes = np.where(p[f"m{ell}"] > 0, 2, 1)
        log_density += np.log(modes + p["epsilon"] * (2 * ell + 1 - modes))
    assert np.ptp(log_density) < 1e-9


def test_draws_of_epsilon_follow_its_normalised_density():
    prior = build(SKY, "mirror-parity", "", {}).priors["epsilon"]
    for z in (-3.0, 0.0, 1.0, 9.0):
        top = prior.transform(np.array([[z]]))[0, 0]
        grid = np.linspace(0, top, 20_001)
        mass = np.trapezoid(np.exp(prior.log_density(grid[:, None])), grid)
        assert mass == pytest.approx(stats.norm.cdf(z), rel=1e-5)
    assert (prior.log_density(np.array([[-0.1], [1.1]])) == -np.inf).all()


def test_the_bound_changes_the_prior_alone():
    wide, narrow = (build(SKY, "planarity", "", {"power_bound": b}) for b in (3000, 1500))
    draws = narrow.prior.sample(20, np.random.default_rng(1))
    assert (log_likelihood(wide, draws) == log_likelihood(narrow, draws)).all()
    shift = narrow.prior.log_density(draws) - wide.prior.log_density(draws)
    assert shift == pytest.approx(4 * np.log(2))


@pytest.mark.parametrize("multipoles", [[2, 3], "2-3", "3, 2", [3.0, 2]])
def test_a_model_acts_on_the_multipoles_that_it_is_given(multipoles):
    model = build(SKY, "m-preference", "", {"multipoles": multipoles})
    assert model.prior.names == build(SKY, "m-preference-l23", "", {}).prior.names
    assert model.observations == 32


def test_zero_power_has_zero_likelihood():
    model = build(SKY, "planarity", "", {})
    draws = model.prior.sample(2, np.random.default_rng(1))
    draws["D4"][0], draws["epsilon"][1] = 0, 0
    assert (log_likelihood(model, draws) == -np.inf).all()


@pytest.mark.parametrize(
    ("hypothesis", "error_model", "prior", "message"),
    [
        ("flat", "", {}, "Unknown hypothesis"),
        ("planarity", "AAA", {}, "no error models"),
        ("planarity", "", {"measure": "both"}, "joint"),
        ("planarity", "", {"power_bound": 0}, "above 0"),
        ("planarity", "", {"multipoles": [2, 6]}, "l = 6, but the data hold l = 2 to 5"),
        ("planarity", "", {"multipoles": []}, "must be a list"),
        ("planarity", "", {"multipoles": "5-2"}, "must be a list"),
        ("planarity", "", {"multipoles": 2.5}, "must be a list"),
    ],
)
def test_bad_settings_are_refused(hypothesis, error_model, prior, message):
    with pytest.raises(ModelError, match=message):
        build(SKY, hypothesis, error_model, prior)
