"""A discrete parameter, a constrained prior, and a likelihood that takes one draw at a time."""

import numpy as np
from scipy import special, stats

from runners import Categorical, Model


def build(data, hypothesis, error_model, prior):
    years, counts = data["year"].to_numpy(), data["count"].to_numpy()
    rate = stats.expon(scale=prior.get("mean_rate", 3.0))
    constant = special.gammaln(counts + 1).sum()  # An evidence needs the whole density.

    def poisson(rates):
        return (counts * np.log(rates) - rates).sum() - constant

    if hypothesis == "steady":
        return Model(
            {"rate": rate}, lambda p: poisson(p["rate"]), observed=counts, vectorised=False
        )
    if hypothesis == "fall":
        return Model(
            {"before": rate, "after": rate, "year": Categorical(years[1:])},
            lambda p: poisson(np.where(years < p["year"], p["before"], p["after"])),
            constraint=lambda p: p["after"] < p["before"],
            observed=counts,
            vectorised=False,
        )
    raise ValueError(f"no hypothesis {hypothesis!r}")
