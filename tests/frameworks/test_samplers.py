"""Results that dynesty, nautilus and emcee make here, of the simulated lines."""

import dynesty
import emcee
import nautilus
import numpy as np
import pytest
from scipy.special import ndtri

import tracker
from tests.lines import X, Y, exact_log_z, write_study
from tracker.importers.finding import read_result

EXACT = exact_log_z("line", "tight")
CONSTANT = -len(Y) * np.log(0.4 * np.sqrt(2 * np.pi))
TRANSFORM = """
import numpy as np
from scipy import special, stats
from runners import from_transform

def build(data, hypothesis, error_model, prior):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    return from_transform(
        ["offset", "slope"],
        lambda u: special.ndtri(u) * [2, 3],
        lambda p: stats.norm.logpdf(y, p[:, :1] + p[:, 1:] * x, 0.4).sum(axis=1),
        vectorised=True,
    )
"""


def transform(u):
    return ndtri(u) * [2, 3]


def log_likelihood(p):
    return CONSTANT - 0.5 * (((Y - p[0] - p[1] * X) / 0.4) ** 2).sum()


def nested(function=log_likelihood, prior=transform, **options):
    sampler = dynesty.NestedSampler(function, prior, 2, nlive=150, rstate=np.random.default_rng(1))
    sampler.run_nested(print_progress=False, **options)
    return sampler


def checked(source):
    found = tracker.check(tracker.add("study.toml", "line/tight", source), jobs=1)
    assert abs(found["log_z"] - EXACT) < 4 * found["log_z_error"]
    return found


@pytest.fixture(autouse=True)
def study(folder):
    write_study(folder)


def test_a_dynesty_run_is_added_checked_and_shown_beside_ours():
    tracker.run("study.toml", jobs=1)
    sampler = nested()
    found = checked(sampler)
    assert (found["agrees"], found["stated_log_z"]) == (True, sampler.results.logz[-1])
    assert tracker.add("lines", "line/tight", sampler.results) == found["run"]
    rows = tracker.table("lines", methods=True)
    rows = rows.query("hypothesis == 'line' and error_model == 'tight'")
    assert rows["method"].tolist() == ["tempering", "bridge", "nested"]
    assert rows["trusted"].all()
    assert not rows["disagrees"].any()


def test_a_dropped_normalising_constant_is_caught():
    found = checked(nested(lambda p: log_likelihood(p) - CONSTANT + 3))
    assert found["agrees"] is False
    assert found["likelihood_offset"] == pytest.approx(3 - CONSTANT)


@pytest.mark.parametrize(
    ("prior", "method"), [(transform, "bridge"), (lambda u: transform(u[::-1]), "tempering")]
)
def test_a_bare_transform_uses_the_cube_only_if_it_is_its_own(folder, prior, method):
    (folder / "models.py").write_text(TRANSFORM)
    (folder / "study.toml").write_text(
        'name = "t"\nproblem = "models.py:build"\nhypotheses = "line"\nerror_models = "tight"\n'
        'dataset.path = "points.csv"'
    )
    found = checked(nested(prior=prior))
    assert (found["agrees"], found["method"]) == (True, method)


@pytest.mark.filterwarnings("ignore:The sampling was stopped short")
@pytest.mark.parametrize("add_live", [True, False])
def test_an_unfinished_dynesty_run_is_refused(add_live):
    with pytest.raises(tracker.TrackerError, match="still growing"):
        read_result(nested(lambda p: 100 * log_likelihood(p), maxiter=200, add_live=add_live))


@pytest.mark.parametrize("discard", [False, True])
def test_nautilus_live_and_from_its_checkpoint(discard):
    options = {"n_dim": 2, "n_live": 200, "n_networks": 0, "seed": 1, "filepath": "n.h5"}
    sampler = nautilus.Sampler(transform, log_likelihood, **options)
    sampler.run(n_like_max=300)
    for source in (sampler, "n.h5"):
        with pytest.raises(tracker.TrackerError, match="unfinished"):
            read_result(source)
    sampler.run(n_eff=1000, discard_exploration=discard)
    for source in (sampler, "n.h5"):
        found = checked(source)
        assert found["agrees"]
        assert found["stated_log_z"] == pytest.approx(sampler.log_z)
        assert found["stated_log_z_error"] == pytest.approx(sampler.n_eff**-0.5)


def test_an_emcee_chain_gets_its_ln_z_from_the_check():
    def log_posterior(p):
        return log_likelihood(p) - 0.5 * ((p / [2, 3]) ** 2).sum()

    start = np.random.default_rng(0).normal(5, 0.1, (24, 2))
    state = emcee.State(start, random_state=np.random.RandomState(0).get_state())
    sampler = emcee.EnsembleSampler(24, 2, log_posterior, backend=emcee.backends.HDFBackend("e.h5"))
    for step, _ in enumerate(sampler.sample(state, iterations=1000)):
        if step == 300:  # The rest of the file stays zero.
            break
    draws = read_result("e.h5").samples.parameters["p0"]
    assert 0 < np.abs(draws).min() < np.abs(draws).max() < 1.2
    found = checked("e.h5")
    assert (found["stated_log_z"], found["agrees"], found["trusted"]) == (None, None, True)
    assert tracker.runs().set_index("id").loc[found["run"], "trusted"]
    tracker.run("study.toml", jobs=1)  # A sweep must pass over the chain, which has no error.
    assert tracker.sweep("lines", "line/tight", "flat", {"slope_scale": [2.9]})["reliable"].all()

    swapped = tracker.check(found["run"], names=["slope", "offset"], jobs=1)
    assert "do not follow the model's posterior" in swapped["explanations"][0]
    assert tracker.runs(status="untrusted")["id"].tolist() == [found["run"]]
