"""Reading a hyperparameter from a study's prior."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from runners.errors import ModelError

Hyperparameters = Mapping[str, Any]


def number(prior: Hyperparameters, name: str, default: float) -> float:
    value = prior.get(name, default)
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ModelError(f"{name} must be a finite number, such as {default:g}, not {value!r}.")
    return float(value)


def positive(prior: Hyperparameters, name: str, default: float) -> float:
    value = number(prior, name, default)
    if value <= 0:
        raise ModelError(f"{name} must be above 0, such as {default:g}, not {value:g}.")
    return value
