"""A cobaya model."""

import logging
import sys
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
from cobaya.input import load_input_dict
from cobaya.log import LoggedError
from cobaya.model import get_model

from runners.arrays import Array, Parameters
from runners.errors import ModelError
from runners.model import Model

_IGNORED = ("sampler", "output")


def adapt(info: Mapping[str, Any] | str | PathLike[str], **options: Any) -> Model:
    """The model of a cobaya input, or of its YAML file. `options` are any of `Model`.

    External priors multiply the parameters' own, and the product is normalised.
    """
    root = logging.getLogger()
    before = list(root.handlers), root.level, sys.excepthook
    try:
        kept = {key: x for key, x in load_input_dict(info).items() if key not in _IGNORED}
        model = get_model(kept, debug=logging.CRITICAL)
    except (LoggedError, ValueError) as error:
        raise ModelError(f"cobaya refuses the model: {error}") from error
    finally:  # cobaya sends the whole program's logging to stdout, where our results go.
        root.handlers, level, sys.excepthook = before
        root.setLevel(level)
    parameterisation = model.parameterization
    names = list(parameterisation.sampled_params())

    def log_likelihood(p: Mapping[str, float]) -> float:
        # As in cobaya's own samplers, no theory code is called where the prior is zero.
        found = model.logposterior([p[name] for name in names], return_derived=False)
        return float(found.loglike) if found.logprior > -np.inf else -np.inf

    def external(p: Parameters) -> Array:
        rows = np.column_stack([p[name] for name in names]).tolist()
        inputs = (parameterisation.to_input(row) for row in rows)
        return np.array([sum(model.prior.logps_external(each)) for each in inputs])

    return Model(
        dict(zip(names, model.prior.pdf, strict=True)),
        log_likelihood,
        vectorised=False,
        log_prior_factor=external if model.prior.external else None,
        **options,
    )
