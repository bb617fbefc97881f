"""A periodic parameter, a posterior of many modes, a local import, and a `Problem`."""

import numpy as np
import pandas as pd
from noise import NOISE
from scipy import stats

from runners import Model, Periodic
from tracker import Problem


def build(data, hypothesis, error_model, prior):
    t, y = data["t"].to_numpy(), data["y"].to_numpy()
    noise = NOISE[error_model]
    priors = {"level": stats.norm(0, 2)}
    if hypothesis == "sine":
        priors["amplitude"] = stats.halfnorm(scale=prior.get("amplitude_scale", 2.0))
        priors["frequency"] = stats.uniform(0.05, 0.45)
        priors["phase"] = Periodic()

    def mean(p):
        p = {name: np.reshape(value, (-1, 1)) for name, value in p.items()}
        if hypothesis == "noise":
            return p["level"] + np.zeros_like(t)
        return p["level"] + p["amplitude"] * np.sin(2 * np.pi * p["frequency"] * t + p["phase"])

    return Model(
        priors,
        lambda p: noise.logpdf(y - mean(p)).sum(axis=1),
        observed=y,
        pointwise=lambda p: noise.logpdf(y - mean(p)),
        simulate=lambda p, rng: data.assign(y=mean(p)[0] + noise.rvs(len(t), random_state=rng)),
        units={"frequency": "1/day", "phase": "rad"},
    )


def simulated(options):
    """`options` holds the other keys of the study's [dataset] table."""
    rng = np.random.default_rng(options.get("seed", 1))
    t = np.sort(rng.uniform(-15, 15, 40))
    y = options.get("amplitude", 1.0) * np.sin(2 * np.pi * 0.2 * t) + rng.normal(size=len(t))
    table = pd.DataFrame({"t": t, "y": y}).round(4)
    table.attrs["simulated"] = True
    return table


PROBLEM = Problem(
    build,
    hypotheses=["noise", "sine"],
    error_models=list(NOISE),
    datasets={"simulated": simulated},
)
