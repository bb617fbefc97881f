"""A law and an error model, as a `Model` of a series."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from runners.arrays import Array, Parameters
from runners.errors import ModelError
from runners.model import Model
from runners.problems.hyperparameters import Hyperparameters
from runners.problems.solar.laws import LAWS, UNITS
from runners.problems.solar.noise import Autoregressive, Independent, noise_priors

if TYPE_CHECKING:
    from pandas import DataFrame


def build(
    data: "DataFrame | None", hypothesis: str, error_model: str, prior: Hyperparameters
) -> Model:
    if data is None or not set(UNITS) <= set(data.columns):
        raise ModelError(
            "The solar problem needs a table with columns flux and sunspots. In a study, add a "
            '[dataset] table with name = "penticton", or with your own file\'s path.'
        )
    if hypothesis not in LAWS:
        raise ModelError(f"Unknown hypothesis '{hypothesis}'. Known: {', '.join(LAWS)}.")
    law = LAWS[hypothesis]
    x, y = data[law.given].to_numpy(float), data[law.explains].to_numpy(float)
    time = data["time"].to_numpy(float) if "time" in data else None
    priors = law.priors(x, prior) | noise_priors(error_model, prior)
    noise: Independent | Autoregressive = Independent()
    if error_model == "ar1":
        if time is None:
            raise ModelError("ar1 needs to know the rows' spacing: add a column `time`, in years.")
        noise = Autoregressive(time)

    def residuals(p: Parameters) -> tuple[Array, Parameters]:
        columns = {name: values[:, None] for name, values in p.items()}
        predicted = law.predict(x, columns)
        return np.subtract(y, predicted, out=predicted), columns

    def simulate(p: Mapping[str, float], rng: np.random.Generator) -> "DataFrame":
        return data.assign(**{law.explains: law.predict(x, p) + noise.draw(len(x), p, rng)})

    # The paper's χ̃² is a power of the likelihood, from which no data can be drawn.
    normalised = error_model == "normalised"
    # Correlated rows' conditional densities do not add up to their group's.
    decades = None if time is None or error_model == "ar1" else 10 * (time // 10).astype(int)
    return Model(
        priors,
        lambda p: noise.log_likelihood(*residuals(p)),
        observed=y,
        unit=UNITS[law.explains],
        power=1 / len(y) if normalised else 1.0,
        pointwise=lambda p: noise.pointwise(*residuals(p)),
        simulate=None if normalised else simulate,
        labels=None if time is None else [f"{year:.2f}" for year in time.tolist()],
        groups=None if decades is None else [f"{decade}s" for decade in decades.tolist()],
        units={"B": UNITS["flux"], "sigma": UNITS[law.explains]},
    )
