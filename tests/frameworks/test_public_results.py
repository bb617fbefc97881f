"""Real results from other samplers' users."""

import shutil

import numpy as np
import pytest

import tracker
from tracker.importers.finding import checksum, read_result

STATED = {
    "ultranest": ("ultranest", -12.414915, 0.764952),
    "cobaya_mcmc": ("cobaya", None, None),
    "cobaya_polychord": ("cobaya", -7.099987, 0.106161),
    "polychord": ("polychord", -2.968905, 0.181841),
    "multinest_ins": ("multinest", -160.871844, 0.177977),
    "multinest_modes": ("multinest", 2123.621905, 0.382036),
    "bilby/example_result.json": ("bilby", -3984.792230, 0.455479),
    "bilby/unknownx_2D_Gaussian_result.json": ("bilby", -116.043056, 0.266302),
    "bilby/cdf_mix_result.json": ("bilby", 0.730228, 0.325727),
    "arviz": ("pymc", None, None),
    "cmdstan": ("cmdstan", None, None),
}
MODELS = """
import numpy as np
from scipy import stats
from runners import Model, from_transform

def build(data, hypothesis, error_model, prior):
    if hypothesis == "cobaya_mcmc":
        density = stats.multivariate_normal(cov=[[1, -0.9], [-0.9, 1]])
        priors = {"x0": stats.uniform(-10, 20), "x1": stats.uniform(-10, 20)}
        return Model(priors, lambda p: density.logpdf(np.c_[p["x0"], p["x1"]]).reshape(-1))
    if hypothesis == "polychord":
        priors = {name: stats.uniform(-1, 2) for name in ("p0", "p1", "p2", "p3")}
        return Model(priors, lambda p: stats.norm.logpdf(list(p.values()), 0, 0.1).sum(axis=0))
    sigma = np.logspace(-1, -6, 4)
    centres = (np.sin(np.arange(4) / 2) * (1 - 5 * sigma) + 1) / 2
    return from_transform(
        list("abcd"),
        lambda u: 20 * u - 10,
        lambda x: stats.norm.logpdf(x, centres, sigma).sum(axis=1),
        vectorised=True,
    )
"""


def mean_of(samples, values):
    return np.average(values, weights=np.exp(samples.log_weight))


def test_each_gives_its_stated_value(folder, public_result):
    names = [f"h{index}" for index in range(len(STATED))]
    (folder / "s.toml").write_text(f'name = "s"\nhypotheses = {names}')
    for hypothesis, name in zip(names, STATED, strict=True):
        tracker.add("s.toml", hypothesis, public_result(name))
    rows = tracker.table("s", methods=True)
    origins, *stated = zip(*STATED.values(), strict=True)
    assert rows["origin"].tolist() == list(origins)
    found = rows[["log_z", "log_z_error"]].to_numpy().T
    assert found == pytest.approx(np.array(stated, float), abs=1e-6, nan_ok=True)
    assert rows["trusted"].isna().all()
    assert tracker.runs()["mlflow_run_id"].notna().all()


@pytest.mark.parametrize(
    ("name", "exact", "agrees"),
    [
        ("cobaya_mcmc", -np.log(400), None),
        ("polychord", -4 * np.log(2), True),
        ("ultranest", -4 * np.log(20), True),
    ],
)
def test_a_check_gives_the_exact_value(folder, public_result, name, exact, agrees):
    (folder / "models.py").write_text(MODELS)
    (folder / "s.toml").write_text(f'name="s"\nproblem="models.py:build"\nhypotheses="{name}"')
    found = tracker.check(tracker.add("s.toml", name, public_result(name)), jobs=1)
    assert (found["agrees"], found["method"], found["explanations"]) == (agrees, "bridge", [])
    assert abs(found["log_z"] - exact) < 4 * found["log_z_error"]
    assert found["likelihood_offset"] == pytest.approx(0, abs=1e-4)
    assert tracker.table("s")["log_z"].tolist() == [found["log_z"]]


def test_each_formats_traps(public_result):
    def read(name):
        return read_result(public_result(name))

    importance = read("multinest_ins").stated["nested_importance"]
    assert importance.log_z == pytest.approx(-160.495483, abs=1e-6)
    samples = read("multinest_ins").samples
    assert mean_of(samples, samples.parameters["p0"]) == pytest.approx(119.123665)
    ratios = read("bilby/example_result.json").samples.log_likelihood
    assert ratios.mean() == pytest.approx(7349.7 - 11319.126591, abs=0.1)
    samples = read("cobaya_mcmc").samples
    assert samples.log_likelihood.min() > -15  # Its burn-in starts at −996.
    assert list(read("polychord").samples.derived) == ["r"]
    assert list(read("cmdstan").samples.parameters) == ["beta[0]", "beta[1]"]
    assert len(read("cmdstan").samples.log_weight) == 400
    assert "theta[7]" in read("arviz").samples.parameters


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("polychord_unfinished", "Still Active"),
        ("cobaya_polychord/raw_polychord_output", "posterior in place of ln L"),
        ("bilby", "several results"),
    ],
)
def test_refusals(public_result, name, words):
    with pytest.raises(tracker.TrackerError, match=words):
        read_result(public_result(name))


@pytest.mark.parametrize("at_a_line", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "polychord/gaussian_dead-birth.txt",
        "multinest_ins/1-.txt",
        "cobaya_polychord/gaussian_ssim.1.txt",
        "cmdstan/logistic_output_2.csv",
        "bilby/cdf_mix_result.json",
        "arviz/centered_eight.nc",
        "ultranest/un/results/points.hdf5",
    ],
)
def test_a_truncated_file_is_refused(folder, public_result, name, at_a_line):
    top = name.partition("/")[0]
    shutil.copytree(public_result(top), top, copy_function=shutil.copyfile)
    assert read_result(name)
    content = (folder / name).read_bytes()
    end = int(0.8 * len(content))
    (folder / name).write_bytes(content[: content.index(b"\n", end) + 1 if at_a_line else end])
    with pytest.raises(tracker.TrackerError, match="cut short"):
        read_result(name)


def test_a_renamed_copy_is_the_same_result(folder, public_result):
    for path in public_result("polychord").iterdir():
        shutil.copyfile(path, path.name.replace("gaussian", "run 2"))
    assert checksum(read_result("run 2")) == checksum(read_result(public_result("polychord")))


def test_python_in_cobayas_yaml_is_never_run(folder, public_result):
    shutil.copytree(public_result("cobaya_mcmc"), "cb", copy_function=shutil.copyfile)
    for name in ("cb.updated.yaml", "cb.input.yaml"):
        with (folder / "cb" / name).open("a") as file:
            file.write("extra: !!python/object/apply:builtins.open [opened, w]\n")
    assert list(read_result("cb").samples.parameters) == ["x0", "x1"]
    assert not (folder / "opened").exists()
