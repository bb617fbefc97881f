from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from runners.densities.fitting import fit_mixture
from runners.densities.folding import Family, Folding, Slots
from runners.densities.mixture import Mixture
from runners.densities.product import product_of
from tests.densities import FOLDINGS, ill_fitting_mixtures


def chances_of_a_box(mixture, low, high, rng):
    """By counting draws, and by integrating the density over it."""
    z = mixture.sample(400_000, rng)
    box = rng.uniform(low, high, z.shape)
    integral = np.exp(mixture.log_density(box)).mean(axis=1) * np.prod(high - low)
    return ((z > low) & (z < high)).all(axis=2).mean(axis=1), integral


@pytest.mark.parametrize("folding", FOLDINGS)
def test_a_mixtures_density_is_that_of_its_draws(folding):
    rng = np.random.default_rng(2)
    mixture = Mixture.stack(ill_fitting_mixtures(rng, FOLDINGS[folding]))
    counted, integral = chances_of_a_box(mixture, np.array([-0.3, -0.5]), np.array([1, 1.2]), rng)
    assert counted.min() > 0.1
    assert counted == pytest.approx(integral, rel=0.015)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("slots", [1, 2, 3])
def test_so_is_that_of_four_components_folded_in_part(slots, ordered):
    rng, centres = np.random.default_rng(3), np.array([[0.8], [-0.8], [0.2]])[:slots]
    family = Family(np.arange(4)[:, None], ordered)
    folding = Folding([Slots(family, centres, np.full(centres.shape, 0.4))])
    mean = np.array([[0.7, -0.6, 0.1, 0.4]])
    mixture = Mixture.of(np.ones(1), mean, 0.5 * np.eye(4)[None], folding=folding)
    counted, integral = chances_of_a_box(mixture, np.array([-1.5, -1, -0.5, 0]), np.ones(4), rng)
    assert folding.copies == (1 if ordered else [4, 12, 24][slots - 1])
    assert counted > 0.02
    assert counted == pytest.approx(integral, rel=0.05)


@pytest.mark.parametrize("folding", FOLDINGS)
def test_and_of_one_with_peaks_outside_its_warp_and_a_defensive_product(folding):
    rng = np.random.default_rng(5)
    mixture = ill_fitting_mixtures(rng, FOLDINGS[folding])[-1]
    mixture = mixture.plus(np.ones(1), np.array([[0.9, 0.1]]), 0.2 * np.eye(2)[None])
    mixture = replace(mixture, defensive=product_of(mixture))
    assert len(mixture.warp.drivers)
    assert bool(mixture.defensive) == bool(mixture.folding.slots)
    counted, integral = chances_of_a_box(mixture, np.array([-0.3, -0.5]), np.array([1, 1.2]), rng)
    assert counted == pytest.approx(integral, rel=0.015)


def test_a_product_draws_the_pairs_of_peaks_that_its_mixture_lacks():
    slots = Slots(Family(np.arange(2)[:, None], False), np.zeros((1, 1)), np.ones((1, 1)))
    means, factors = np.array([[0, 1.0], [0, 2.0]]), np.tile(1e-3 * np.eye(2), (2, 1, 1))
    product = product_of(Mixture.of(np.ones(2), means, factors, folding=Folding([slots])))
    z = product.sample(2000, np.random.default_rng(6))
    assert (np.abs(z - [1, 2]) < 0.01).all(axis=1).mean() > 0.03


def test_looking_components_up_by_place_leaves_the_density_as_it_is():
    rng = np.random.default_rng(7)
    widths = np.append(np.ones(1), 10 ** rng.uniform(-6, -2, 300))
    factors = np.array([np.diag([0.5, width]) for width in widths])
    mixture = Mixture.of(rng.random(301), rng.standard_normal((301, 2)), factors)
    z = mixture.sample(5000, rng)
    whole = special.logsumexp(mixture.place(z).log_terms, axis=1)
    assert mixture.log_density(z) == pytest.approx(whole, abs=1e-4)


def test_a_fit_keeps_a_width_of_a_billionth():
    rng = np.random.default_rng(4)
    along, across = rng.standard_normal((2, 5000))
    z = np.column_stack([along, along + 1e-9 * across])
    drawn = fit_mixture(z, np.ones(5000), rng, Folding()).sample(5000, rng)[0]
    assert np.std(drawn[:, 1] - drawn[:, 0]) == pytest.approx(1e-9, rel=0.3)
