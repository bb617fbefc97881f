"""Calling a model's likelihood: in batches, with every value checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters, select
from runners.errors import ModelError, describe_draw
from runners.model import Model
from runners.priors.joint import count_draws

# Draws × observations in one call: temporaries stay near the cache, and memory stays bounded.
BATCH_ELEMENTS = 2**16


def log_likelihood(model: Model, parameters: Parameters) -> Array:
    """ln L of each draw, after the model's power; shape (n,)."""
    return _evaluate(model, model.log_likelihood, "log_likelihood", parameters, 1)


def pointwise_log_likelihood(model: Model, parameters: Parameters) -> Array:
    """ln L of each draw and observation, after the model's power; shape (n, observations)."""
    if model.pointwise is None:
        raise ModelError("This needs ln L for each observation: give the Model `pointwise`.")
    return _evaluate(model, model.pointwise, "pointwise", parameters, 2)


def forgiving(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """A function of points (n, d), made to give −inf wherever the model fails."""

    def attempt(points: Array) -> Array:
        try:
            return function(points)
        except ModelError:
            if len(points) == 1:
                return np.array([-np.inf])
            return np.concatenate([attempt(half) for half in np.array_split(points, 2)])

    return attempt


def _evaluate(
    model: Model, function: Callable[[Any], Any], name: str, parameters: Parameters, axes: int
) -> Array:
    size = min(max(BATCH_ELEMENTS // (model.observations or 256), 1), 2048)
    size = size if model.vectorised else 1
    with np.errstate(all="ignore"):
        batches = [
            _call(model, function, name, select(parameters, slice(start, start + size)), axes)
            for start in range(0, count_draws(parameters), size)
        ]
    values = np.concatenate(batches) if batches else np.empty((0,) * axes)
    if not (values < np.inf).all():
        where = tuple(np.argwhere(~(values < np.inf))[0])
        raise ModelError(
            f"{name} returned {'NaN' if np.isnan(values[where]) else '+inf'} at "
            f"{describe_draw(parameters, where[0])}. Return -inf where the likelihood is zero, "
            "or narrow the prior to where the model is defined."
        )
    return model.power * values


def _call(
    model: Model, function: Callable[[Any], Any], name: str, batch: Parameters, axes: int
) -> Array:
    size = count_draws(batch)
    # Copies, so that a function that writes to its argument cannot alter the draws.
    argument = {k: v.copy() if model.vectorised else v[0].item() for k, v in batch.items()}
    try:
        returned = function(argument)
        values = np.asarray(returned).astype(float, casting="same_kind", copy=False)
    except Exception as error:
        for index in range(size if size > 1 else 0):  # Name the draw at fault, if one alone is.
            _call(model, function, name, select(batch, slice(index, index + 1)), axes)
        hint = ""
        if model.vectorised and batch and isinstance(error, TypeError | ValueError | IndexError):
            hint = " It gets arrays of draws; if it takes one draw, pass vectorised=False."
        raise ModelError(
            f"{name} raised {type(error).__name__}: {error} at {describe_draw(batch, 0)}.{hint}"
        ) from error
    if values.ndim == axes - 1 and not (model.vectorised and batch):
        values = values[None]
    if values.ndim != axes or len(values) != size:
        expected = f"({size},)" if axes == 1 else f"({size}, observations)"
        raise ModelError(
            f"{name} returned shape {values.shape} for {size} draws, starting at "
            f"{describe_draw(batch, 0)}; it must return {expected}. Index parameters as "
            "p[name][:, None] and sum over axis=1, or pass vectorised=False for one draw a call."
        )
    return values
