"""The least-squares dipole, the matching of absorbers, and the summaries of an error form."""

import numpy as np
import pytest
from scipy import optimize, stats

from runners import ModelError
from runners.priors.angles import unit_vectors
from runners.problems.quasar import simulate_catalogue, systematics
from runners.problems.quasar.field import field_basis, field_coefficients
from runners.problems.quasar.forms import FORMS
from runners.problems.quasar.least_squares import fit_dipole
from runners.problems.quasar.pairs import match_absorbers


def test_the_dipole_and_its_errors_are_those_of_a_nonlinear_fit():
    ra, dec, z, da, sigma = simulate_catalogue()[["ra", "dec", "z", "da", "sigma"]].to_numpy().T
    basis = field_basis(ra, dec, z)
    fit = fit_dipole(basis, da, sigma)

    def field(_, *values):
        return field_coefficients(dict(zip(fit.values, values, strict=True)))[0] @ basis

    best, covariance = optimize.curve_fit(field, z, da, [0, 0.1, 250, -50], sigma, True)
    np.testing.assert_allclose(list(fit.values.values()), best, rtol=1e-4)
    np.testing.assert_allclose(list(fit.errors.values()), np.sqrt(np.diag(covariance)), rtol=1e-3)


def test_one_sightline_gives_no_dipole():
    z = np.linspace(1, 2, 9)
    with pytest.raises(ModelError, match="cannot be fitted"):
        fit_dipole(field_basis(0 * z, 0 * z, z), z, z)


def test_absorbers_match_one_to_one_across_telescopes():
    arcseconds, z, at_vlt = np.transpose(
        [
            (10, 1.0002, True),
            (0, 1.0000, False),  # Its neighbour in redshift is nearer to row 0.
            (0, 1.0003, False),
            (0, 2.0000, False),
            (10, 2.1000, True),  # another absorber
            (60, 2.0000, True),  # another quasar
        ]
    )
    keck, vlt = match_absorbers(unit_vectors(0 * z, arcseconds / 3600), z, at_vlt == 1)
    assert (keck.tolist(), vlt.tolist()) == ([2], [0])


def test_form_cs_offset_is_the_mode_of_its_unexplained_error():
    p = {"bias_vlt": np.array([0.3]), "scatter_vlt": np.array([1.5]), "skew_vlt": np.array([-4.0])}
    standard = stats.skewnorm(-4)
    mode = optimize.minimize_scalar(lambda x: -standard.pdf(x), bracket=(-1, 0)).x
    expected = 0.3 + 1.5 * (mode - standard.mean()) / standard.std()
    assert systematics.offset("C", "vlt", p)[0] == pytest.approx(expected, abs=1e-6)


def test_form_ds_offset_and_width_are_its_mean_and_excess_deviation():
    values, sigma = {"shift": 1.5, "eta": 0.2}, np.full(400_000, 2.0)
    errors = FORMS["D"].draw(sigma, values, np.random.default_rng(1))
    p = {f"{name}_vlt": value for name, value in values.items()}
    assert 2 * systematics.offset("D", "vlt", p) == pytest.approx(errors.mean(), abs=0.02)
    excess = systematics.normal_equivalent("D", systematics.width("D", "vlt", p), sigma)[0]
    assert np.hypot(2, excess) == pytest.approx(errors.std(), abs=0.02)
