"""Parameters that are not sampled: the fixed ones, and those that the model derives."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from runners.arrays import Array, Parameters, count_draws, repeated, select
from runners.errors import ModelError, describe_draw
from runners.evaluator.calls import argument, batches, leniently
from runners.model import Model


def derive(model: Model, parameters: Parameters) -> dict[str, Array]:
    """name → a value for each draw; NaN where the model's `derived` fails or gives no number."""
    fixed = repeated(model.prior.fixed, count_draws(parameters))
    if model.derived is None:
        return fixed
    # A fault at some draws must not cost a whole run.
    parts = leniently(partial(checked_derived, model), batches(model, parameters))
    return fixed | {
        name: np.concatenate([(found or {}).get(name, np.full(n, np.nan)) for n, found in parts])
        for name in dict.fromkeys(name for _, found in parts for name in found or {})
    }


def derive_where(model: Model, parameters: Parameters, wanted: Array) -> dict[str, Array]:
    """The same, but NaN outside the draws that are `wanted`, which cost no call."""
    found = derive(model, select(parameters, wanted))
    values = {name: np.full(len(wanted), np.nan) for name in found}
    for name, each in found.items():
        values[name][wanted] = each
    return values


def checked_derived(model: Model, batch: Parameters) -> dict[str, Array]:
    """What the model's `derived` gives for one batch."""
    assert model.derived
    size = count_draws(batch)
    try:
        with np.errstate(all="ignore"):
            returned = model.derived(argument(model, batch))
    except Exception as error:
        raise ModelError(
            f"derived raised {type(error).__name__}: {error} at {describe_draw(batch, 0)}."
        ) from error
    if not isinstance(returned, Mapping):
        raise ModelError('derived must return names and values, as in {"H0": 100 * p["h"]}.')
    found = {}
    for name, given in returned.items():
        if not (isinstance(name, str) and name) or name in [*model.prior.fixed, *batch]:
            raise ModelError(f"derived returned the name {name!r}. It must be a new one, as text.")
        try:
            values: Array = np.broadcast_to(np.ma.asarray(given, float).filled(np.nan), size)
        except (TypeError, ValueError) as error:
            raise ModelError(f"derived must return one number a draw for {name}.") from error
        found[name] = np.where(np.isfinite(values), values, np.nan)
    return found
