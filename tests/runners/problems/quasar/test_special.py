import numpy as np
from scipy import optimize, special

from runners.problems.quasar.special import log_normal_cdf, skew_normal_mode, voigt


def test_log_normal_cdf_matches_scipy_within_and_beyond_its_table():
    x = np.r_[np.random.default_rng(1).uniform(-130, 12, 200_000), -120, 8, 0, -1e6, 1e6]
    np.testing.assert_allclose(log_normal_cdf(x), special.log_ndtr(x), rtol=1e-15, atol=2e-9)


def test_voigt_keeps_its_relative_precision_in_the_wings():
    rng = np.random.default_rng(1)
    x, y = rng.uniform(-15, 15, 200_000), 10 ** rng.uniform(-4, 1.3, 200_000)
    error = np.log(voigt(x, y) / special.wofz(x + 1j * y).real)
    assert np.abs(error).max() < 2e-6
    assert abs(error.mean()) < 2e-8


def test_voigt_is_a_gaussian_on_the_real_axis_and_survives_huge_arguments():
    x = np.linspace(0, 4, 1001)
    np.testing.assert_allclose(voigt(x, 0 * x), np.exp(-(x**2)), rtol=2e-5)
    x, y = np.array([1e12, 0.0]), np.array([1.0, 1e12])
    np.testing.assert_allclose(voigt(x, y), special.wofz(x + 1j * y).real)


def test_skew_normal_mode_is_the_root_of_the_slope():
    def slope(x, shape):
        return -x + shape * np.exp(-((shape * x) ** 2) / 2 - special.log_ndtr(shape * x)) / np.sqrt(
            2 * np.pi
        )

    shapes = np.geomspace(1e-6, 1e6, 60)
    shapes = np.r_[-shapes, 0, shapes]
    exact = [optimize.brentq(slope, -1, 1, args=(shape,), xtol=1e-15) for shape in shapes]
    np.testing.assert_allclose(skew_normal_mode(shapes), exact, rtol=0, atol=3e-9)
