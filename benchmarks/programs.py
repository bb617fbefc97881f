"""Some of the known problems as NumPyro programs, whose NUTS gives draws that are not ours."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import log_ndtr
from numpyro import distributions as dist
from numpyro import factor, sample
from numpyro.infer import MCMC, NUTS

from benchmarks.hierarchy import GROUPS, simulated
from benchmarks.parts import read_table
from runners.arrays import Array, select


def turtles() -> None:
    table = read_table("turtles.csv")
    clutches, clutch = np.unique(table["clutch"], return_inverse=True)
    a, b = (sample(name, dist.Normal(0, 10**0.5)) for name in "ab")
    v = sample("v", dist.TransformedDistribution(dist.Logistic(), dist.transforms.ExpTransform()))
    u = sample("u", dist.Normal(0, v**0.5).expand([len(clutches)]))
    score = a + b * table["x"].to_numpy() + u[clutch]
    factor("y", log_ndtr((2 * table["y"].to_numpy() - 1) * score))


def seeds() -> None:
    r, n, x1, x2 = read_table("seeds.csv")[["r", "n", "x1", "x2"]].to_numpy().T
    a, tau = sample("a", dist.Normal(0, 10).expand([4])), sample("tau", dist.Gamma(0.01, 0.01))
    u = sample("u", dist.Normal(0, tau**-0.5).expand([len(r)]))
    sample("r", dist.Binomial(n, logits=a @ np.array([x1**0, x1, x2, x1 * x2]) + u), obs=r)


def brownian() -> None:
    y = read_table("brownian.csv")["y"].to_numpy()
    log_s, log_o = (sample(name, dist.Normal(0, 2)) for name in ("log_s", "log_o"))
    x = sample("x", dist.GaussianRandomWalk(jnp.exp(log_s), len(y)))
    sample("y", dist.Normal(x[np.isfinite(y)], jnp.exp(log_o)), obs=y[np.isfinite(y)])


def logistic(file: str) -> None:
    table = read_table(file)
    y, x = table["y"].to_numpy(), table.drop(columns="y").to_numpy()
    design = np.column_stack([np.ones(len(y)), (x - x.mean(axis=0)) / x.std(axis=0)])
    w = sample("w", dist.Normal().expand([design.shape[1]]))
    sample("y", dist.Bernoulli(logits=design @ w), obs=y)


def hierarchy() -> None:
    y, errors = simulated()
    mu, tau = sample("mu", dist.Normal(0, 5)), sample("tau", dist.HalfNormal(2))
    theta = sample("theta", dist.Normal(mu, tau).expand([GROUPS]))
    sample("y", dist.Normal(theta, errors), obs=y)


PROGRAMS: dict[str, Callable[[], Any]] = {
    "turtles": turtles,
    "seeds": seeds,
    "brownian": brownian,
    "sonar": partial(logistic, "sonar.csv"),
    "hierarchy-200": hierarchy,
}


def nuts_chains(name: str, seed: int, count: int) -> list[dict[str, Array]]:
    """Stretches of 8,000 draws from one long chain, at NumPyro's defaults and single precision.

    Elements are named as in our own model of the problem: `u3` for `u[3]`.
    """
    sizes = {"num_warmup": 1000, "num_samples": 8000 * count}
    (sampler := MCMC(NUTS(PROGRAMS[name]), progress_bar=False, **sizes)).run(jax.random.key(seed))
    found = {}
    for variable, drawn in sampler.get_samples().items():
        if (values := np.asarray(drawn)).ndim == 1:
            found[variable] = values
        else:
            found |= {f"{variable}{i}": column for i, column in enumerate(values.T)}
    return [select(found, rows) for rows in np.split(np.arange(8000 * count), count)]
