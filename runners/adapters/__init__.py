"""Models from other frameworks. Each framework is imported only when its adapter is called."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from runners.errors import ModelError
from runners.model import Model


def from_bilby(likelihood: Any, priors: Any, **options: Any) -> Model:
    """A bilby likelihood with its `PriorDict`. `options` are any of `Model`, such as `observed`."""
    return _adapted("bilby", likelihood, priors, **options)


def from_cobaya(info: Any, **options: Any) -> Model:
    """A cobaya input, or its YAML file. `options` are any of `Model`, such as `observed`."""
    return _adapted("cobaya", info, **options)


def from_pymc(model: Any) -> Model:
    """A `pymc.Model`. Its evidence is bridged from draws: those given, or else PyMC's own."""
    return _adapted("pymc", model)


def from_numpyro(model: Any, /, *args: Any, **kwargs: Any) -> Model:
    """A NumPyro model with its arguments. Its evidence is bridged from draws, as PyMC's is."""
    return _adapted("numpyro", model, *args, **kwargs)


def _adapted(framework: str, /, *args: Any, **kwargs: Any) -> Model:
    if find_spec(framework) is None:
        raise ModelError(f"This needs {framework}: pip install 'evidence-tracker[{framework}]'.")
    model: Model = import_module(f"{__name__}.{framework}").adapt(*args, **kwargs)
    return model
