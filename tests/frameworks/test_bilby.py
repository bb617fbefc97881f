import sys

import bilby
import numpy as np
import pytest
from bilby.core import prior as priors
from scipy import integrate, stats

import tracker
from runners import ModelError, estimate_evidence, from_bilby
from tests.lines import X, Y, exact_log_z, write_study

QUICK = {"precision": 0.05, "particles": 200}
NOISE = stats.norm.logpdf(Y, 0, 0.4).sum()


class Ratio(bilby.Likelihood):
    """As for gravitational waves, against the likelihood of noise alone."""

    def log_likelihood_ratio(self, parameters):
        mean = parameters["offset"] + parameters["slope"] * X
        return (Y @ mean - mean @ mean / 2) / 0.4**2

    def noise_log_likelihood(self):
        return NOISE


class Near(bilby.Likelihood):
    """a − b is measured as 0.3 ± 0.2."""

    def log_likelihood(self, parameters):
        gap = parameters["a"] - parameters["b"]
        return -0.5 * ((gap - 0.3) / 0.2) ** 2 - np.log(0.2 * np.sqrt(2 * np.pi))


def line_priors():
    return {"offset": priors.Gaussian(0, 2), "slope": priors.Gaussian(0, 3), "unused": 1.5}


def require_right(model, log_z):
    result = estimate_evidence(model, **QUICK)
    assert abs(result.log_z - log_z) < 4 * result.log_z_error


def of_gap(density, low, high):
    return np.log(integrate.quad(lambda g: density(g) * stats.norm.pdf(g, 0.3, 0.2), low, high)[0])


def test_a_ratio_is_made_absolute():
    require_right(from_bilby(Ratio(), line_priors()), exact_log_z("line", "tight"))


def test_a_ratio_with_no_noise_term_is_refused():
    class Bare(Ratio):
        noise_log_likelihood = bilby.Likelihood.noise_log_likelihood

    with pytest.raises(ModelError, match="only a ratio"):
        estimate_evidence(from_bilby(Bare(), line_priors()))


def test_a_constraint_is_normalised():
    given = priors.PriorDict(
        {"a": priors.Uniform(0, 1), "b": priors.Uniform(0, 1), "gap": priors.Constraint(0, 1)},
        conversion_function=lambda sample: sample | {"gap": sample["a"] - sample["b"]},
    )
    require_right(from_bilby(Near(), given), of_gap(lambda g: 2 * (1 - g), 0, 1))


def test_a_conditional_prior():
    def above_b(reference, b):
        return {"minimum": b, "maximum": b + 2}

    above = priors.ConditionalUniform(condition_func=above_b, minimum=0, maximum=1)
    given = priors.ConditionalPriorDict({"a": above, "b": priors.LogUniform(0.1, 10)})
    require_right(from_bilby(Near(), given), of_gap(lambda g: 0.5, 0, 2))


def test_joint_discrete_and_periodic_priors():
    joint = priors.MultivariateGaussianDist(["a", "b"], mus=[1, 0], covs=[[1, 0.5], [0.5, 1]])
    given = {name: priors.MultivariateGaussian(joint, name) for name in "ab"}
    given |= {"k": priors.Categorical(3), "phase": priors.Uniform(0, 6, boundary="periodic")}
    require_right(from_bilby(Near(), given), stats.norm.logpdf(0.3, 1, np.hypot(1, 0.2)))


def test_an_improper_prior_is_refused_by_name():
    given = line_priors() | {"slope": priors.Uniform(-np.inf, np.inf)}
    with pytest.raises(ModelError, match="prior of slope is improper"):
        estimate_evidence(from_bilby(Ratio(), given))


def test_its_own_files_are_added_and_checked(folder, monkeypatch):
    # bilby would import pip, after which PyTensor cannot compile in this process.
    monkeypatch.setitem(sys.modules, "pip", None)
    write_study(folder)
    options = {"nlive": 100, "sample": "unif", "seed": 1, "check_point": False, "save": False}
    result = bilby.run_sampler(Ratio(), line_priors(), use_ratio=True, **options)
    result.save_to_file("r.hdf5", outdir=".", extension="hdf5")
    result.save_to_file("r.json.gz", outdir=".", extension="json", gzip=True)
    for name in ("r.hdf5", "r.json.gz"):
        found = tracker.check(tracker.add("study.toml", "line/tight", name), jobs=1)
        assert (found["agrees"], found["stated_log_z"]) == (True, result.log_evidence)
        assert found["likelihood_offset"] == pytest.approx(0, abs=1e-9)
