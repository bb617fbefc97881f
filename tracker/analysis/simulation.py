"""Calling a model's `simulate`, with what it returns checked."""

from collections.abc import Mapping

import numpy as np
from pandas import DataFrame

from runners import Model, ModelError
from tracker.studies.source import describe


def simulate_table(model: Model, draw: Mapping[str, float], rng: np.random.Generator) -> DataFrame:
    """The model's data table, with values simulated at one draw in place of the observed ones."""
    if model.simulate is None:
        raise ModelError(
            "This needs simulated data: give the Model `simulate`, a function from one draw and a "
            "generator to the data table with simulated values."
        )
    try:
        table = model.simulate(dict(draw), rng)
    except (Exception, SystemExit) as error:
        where = ", ".join(f"{name}={value:.8g}" for name, value in draw.items()) or "no parameters"
        raise ModelError(f"simulate raised {describe(error)} at {where}.") from error
    if not isinstance(table, DataFrame):
        raise ModelError(
            f"simulate returned {type(table).__name__}. It must return the data table with "
            "simulated values, as in data.assign(y=values)."
        )
    return table
