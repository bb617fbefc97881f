"""A user's own study with every hook that an analysis uses, and exact evidences for any data.

The points are simulated.
"""

import numpy as np
import pandas as pd
from scipy import stats

DATA = pd.DataFrame(
    {
        "x": np.linspace(-1, 1, 12).round(3),
        "y": [-0.5, 0.3, -0.6, 0.2, -0.1, 0.5, -0.2, 0.7, 0.1, 0.9, 0.3, 1.1],
        "site": ["north", "south", "east"] * 4,
    }
)

STUDY = """\
name = "slopes"
problem = "models.py:build"
hypotheses = ["flat", "line"]

[dataset]
path = "points.csv"
"""

MODELS = """\
from pathlib import Path

import numpy as np
from scipy import stats

from runners import Distribution, Model


def build(data, hypothesis, error_model, prior):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    noise = prior.get("noise", 0.5) * (2 if Path("doubled").exists() else 1)
    prior.get("idle", 1)
    priors = {"offset": Distribution(stats.norm, 0, prior.get("offset_scale", 1.0))}
    if hypothesis == "line":
        mean, scale = prior.get("slope_mean", 0.0), prior.get("slope_scale", 1.0)
        priors["slope"] = Distribution(stats.norm, mean, scale)
        if prior.get("first", 0):
            x, y = x[:-1], y[:-1]

    def curve(p):
        return np.asarray(p["offset"])[..., None] + np.asarray(p.get("slope", 0))[..., None] * x

    def pointwise(p):
        return -0.5 * ((y - curve(p)) / noise) ** 2 - np.log(noise * np.sqrt(2 * np.pi))

    return Model(
        priors,
        lambda p: pointwise(p).sum(axis=1),
        observed=y,
        pointwise=pointwise,
        simulate=lambda p, rng: data.assign(y=rng.normal(curve(p), noise)),
        groups=data["site"],
    )
"""


def write_study(folder, data=DATA, models=MODELS, study=STUDY):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text(study)
    (folder / "models.py").write_text(models)
    data.to_csv(folder / "points.csv", index=False)


def density(hypothesis, x, noise=0.5, offset_scale=1.0, slope_scale=1.0, slope_mean=0.0):
    """Of y at these x."""
    x, has_slope = np.asarray(x), hypothesis == "line"
    covariance = noise**2 * np.eye(len(x)) + offset_scale**2
    covariance += has_slope * slope_scale**2 * np.outer(x, x)
    return stats.multivariate_normal(has_slope * slope_mean * x, covariance)


def exact_log_z(hypothesis, data=DATA, **prior):
    return density(hypothesis, data["x"], **prior).logpdf(data["y"])


def exact_log_bayes_factor(data=DATA, **prior):
    return exact_log_z("line", data, **prior) - exact_log_z("flat", data, **prior)
