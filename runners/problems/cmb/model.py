"""A hypothesis about the sky, as a `Model`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from runners import Model, ModelError
from runners.problems.cmb.hypotheses import choices_of
from runners.problems.cmb.likelihood import SkyLikelihood
from runners.problems.cmb.priors import MEASURES, anisotropy_priors, power_priors
from runners.problems.cmb.sky import Sky
from runners.problems.hyperparameters import Hyperparameters, positive


def build(data: Any, hypothesis: str, error_model: str, prior: Hyperparameters) -> Model:
    """The model of a table of a_lm: columns l, m, re, im in µK, with every m from 0 to l.

    `prior` may set `power_bound` (µK²), `measure` and `multipoles`.
    """
    if data is None:
        raise ModelError('The CMB problem needs a [dataset], such as name = "planck2018_smica".')
    if error_model:
        raise ModelError(f"The CMB problem has no error models: leave out '{error_model}'.")
    sky = sky_of(data)
    choices = choices_of(hypothesis, prior, sky.multipoles)
    priors = power_priors(sky.multipoles, positive(prior, "power_bound", 3000))
    units = dict.fromkeys(priors, "µK²")
    if choices:
        measure = prior.get("measure", MEASURES[0])
        if measure not in MEASURES:
            raise ModelError(f'measure must be "joint" or "conditional", not {measure!r}.')
        priors = anisotropy_priors(choices, measure) | priors
        units.update(longitude="deg", latitude="deg")
    likelihood = SkyLikelihood(sky, choices)

    def simulate(draw: Mapping[str, float], rng: np.random.Generator) -> Any:
        simulated = likelihood.simulate(draw, rng)
        alm = simulated.coefficients(data["l"].to_numpy(int), data["m"].to_numpy(int))
        return data.assign(re=alm.real, im=alm.imag)

    modes = np.argwhere(sky.exists).tolist()
    return Model(
        priors,
        likelihood,
        observed=sky.modes[sky.exists],
        unit="µK",
        pointwise=likelihood.pointwise,
        simulate=simulate,
        best_fit=likelihood.best_fit,
        labels=[f"{('Re', 'Im')[part]} a({sky.multipoles[row]},{m})" for row, part, m in modes],
        units=units,
    )


def sky_of(data: Any) -> Sky:
    alm = data["re"].to_numpy(float) + 1j * data["im"].to_numpy(float)
    return Sky.from_coefficients(data["l"].to_numpy(int), data["m"].to_numpy(int), alm)
