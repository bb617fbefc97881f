"""Symmetries are found from ln L alone, whatever the names and order of the parameters."""

import numpy as np
import pytest
from scipy import stats

from runners import Model
from runners.evaluator import Evaluator
from runners.modes.symmetry import find_symmetry

X = np.linspace(0, 1, 60)
Y = np.random.default_rng(0).standard_normal(60)


def symmetry_of(model):
    evaluator = Evaluator.of(model)
    z = np.random.default_rng(1).standard_normal((20_000, evaluator.dimension))
    log_likelihood = evaluator.log_likelihood(z)
    possible = np.isfinite(log_likelihood)
    return find_symmetry(evaluator, z[possible], log_likelihood[possible])


def lines(count, ordered):
    """Places, widths and heights all have one prior, and are listed in a random order."""
    names = np.random.default_rng(count).permutation(3 * count).reshape(count, 3)

    def in_order(p):
        return (np.diff([p[f"p{row[0]}"] for row in names], axis=0) > 0).all(axis=0)

    def log_likelihood(p):
        if ordered and not in_order(p).all():
            pytest.exit("A likelihood was called outside its constraint.")
        place, width, height = (np.array([p[f"p{i}"] for i in row])[..., None] for row in names.T)
        mean = (height / (1 + ((X - place) / width) ** 2)).sum(axis=0)
        return -0.5 * ((Y - mean) ** 2).sum(axis=1)

    priors = {f"p{index}": stats.uniform() for index in range(3 * count)}
    return Model(priors, log_likelihood, constraint=in_order if ordered else None), names


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("count", [3, 5])
def test_components_are_told_apart(count, ordered):
    model, names = lines(count, ordered)
    (family,) = symmetry_of(model).families
    assert family.ordered == ordered
    assert {frozenset(block) for block in family.blocks} == {frozenset(row) for row in names}


def test_like_priors_alone_are_no_symmetry():
    def log_likelihood(p):
        return -((Y - p["a"][:, None] - p["b"][:, None] * X) ** 2).sum(axis=1)

    found = symmetry_of(Model(dict.fromkeys("ab", stats.norm()), log_likelihood))
    assert (found.families, found.flips.size, found.circles.size) == ([], 0, 0)


def test_an_idle_sign_and_an_undeclared_phase_are_found():
    def log_likelihood(p):
        wave = p["root"][:, None] ** 2 * np.sin(9 * X + p["phase"][:, None] + p["lag"][:, None])
        return -((Y - wave) ** 2).sum(axis=1)

    priors = {"lag": stats.uniform(), "root": stats.norm(), "phase": stats.uniform(0, 2 * np.pi)}
    found = symmetry_of(Model(priors, log_likelihood))
    assert (found.flips.tolist(), found.circles.tolist()) == ([1], [2])
