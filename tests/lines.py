"""A small study of straight lines through simulated points, whose evidences are known exactly."""

import numpy as np
from scipy import stats

X = np.linspace(-1, 1, 8)
Y = np.array([-0.9, 0.1, -0.4, 0.3, 0.2, 1.1, 0.6, 1.5])
NOISE = {"tight": 0.4, "loose": 3.0}

STUDY = """\
name = "lines"
problem = "models.py:build"
hypotheses = ["flat", "line"]
error_models = ["tight", "loose", "tempered"]
seeds = [1]

[dataset]
path = "points.csv"

[sampler]
precision = 0.05
chain_megabytes = 0.5
"""

MODELS = """\
import numpy as np
from scipy import stats

from runners import Model
from tracker import Problem


def model(data, hypothesis, error_model, prior):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    if hypothesis == "inverse":
        x, y = y, x
    noise = 3.0 if error_model == "loose" else 0.4
    priors = {"offset": stats.norm(0, 2)}
    if hypothesis != "flat":
        priors["slope"] = stats.norm(0, prior.get("slope_scale", 3.0))

    def pointwise(p):
        mean = p["offset"][:, None] + (p["slope"][:, None] * x if "slope" in p else 0)
        return -0.5 * ((y - mean) / noise) ** 2 - np.log(noise * np.sqrt(2 * np.pi))

    return Model(
        priors,
        lambda p: pointwise(p).sum(axis=1),
        observed=y,
        power=1 / len(y) if error_model == "tempered" else 1,
        pointwise=pointwise,
        units={"offset": "V"},
    )


def points(view, options):
    \"""The points.\"""
    from tracker.style import new_figure

    figure = new_figure()
    figure.subplots().set_title(options.get("heading", view.record.name))
    return figure


build = Problem(model, published={("points", "line", "tight"): -8.5}, figures={"points": points})
"""


def write_study(folder, study=STUDY):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text(study, encoding="utf-8")
    (folder / "models.py").write_text(MODELS, encoding="utf-8")
    rows = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))
    (folder / "points.csv").write_text(f"x,y\n{rows}")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def exact_log_z(hypothesis, error_model, slope_scale=3.0):
    covariance = NOISE[error_model] ** 2 * np.eye(len(X)) + 2.0**2
    if hypothesis == "line":
        covariance += slope_scale**2 * np.outer(X, X)
    return stats.multivariate_normal(cov=covariance).logpdf(Y)


def exact_log_bayes_factor(error_model):
    return exact_log_z("line", error_model) - exact_log_z("flat", error_model)
