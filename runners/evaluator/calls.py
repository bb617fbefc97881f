"""Calling a model's likelihood: in batches, with every value checked."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from runners.arrays import Array, Parameters, count_draws, select, with_fixed
from runners.errors import ModelError, describe_draw
from runners.model import Model

T = TypeVar("T")

# Draws × observations in one call: temporaries stay near the cache, and memory stays bounded.
BATCH_ELEMENTS = 2**16


def log_likelihood(model: Model, parameters: Parameters) -> Array:
    """ln L of each draw, after the model's power; shape (n,)."""
    return evaluate(model, batches(model, parameters))


def pointwise_log_likelihood(model: Model, parameters: Parameters) -> Array:
    """ln L of each draw and observation, after the model's power; shape (n, observations)."""
    if model.pointwise is None:
        raise ModelError("This needs ln L for each observation: give the Model `pointwise`.")
    return _strictly(model, model.pointwise, "pointwise", batches(model, parameters), 2)


def batches(model: Model, parameters: Parameters, singly: bool = False) -> list[Parameters]:
    """The draws that go into each call."""
    size = min(max(BATCH_ELEMENTS // (model.observations or 256), 1), 2048)
    size = size if model.vectorised and not singly else 1
    starts = range(0, count_draws(parameters), size)
    return [select(parameters, slice(start, start + size)) for start in starts]


def evaluate(model: Model, parts: Sequence[Parameters], lenient: bool = False) -> Array:
    """ln L of each batch's draws in turn. If `lenient`, it is −inf wherever the model fails."""
    if not lenient:
        return _strictly(model, model.log_likelihood, "log_likelihood", parts, 1)

    def call(batch: Parameters) -> Array:
        return _call(model, model.log_likelihood, batch).reshape(count_draws(batch))

    found = [np.full(n, -np.inf) if each is None else each for n, each in leniently(call, parts)]
    values = np.concatenate([np.empty(0), *found])
    return model.power * np.where(values < np.inf, values, -np.inf)


def leniently(
    function: Callable[[Parameters], T], parts: Sequence[Parameters]
) -> list[tuple[int, T | None]]:
    """Counts of draws, each with the function's value. A draw at which it fails has None."""
    found: list[tuple[int, T | None]] = []
    for batch in parts:
        size = count_draws(batch)
        try:
            found.append((size, function(batch)))
        except Exception:
            halves = [select(batch, slice(size // 2)), select(batch, slice(size // 2, None))]
            found += leniently(function, halves) if size > 1 else [(1, None)]
    return found


def argument(model: Model, batch: Parameters) -> dict[str, Any]:
    """A copy, as a user's function may write to it."""
    draws = with_fixed(batch, model.prior.fixed)
    return {name: v.copy() if model.vectorised else v[0].item() for name, v in draws.items()}


def _call(model: Model, function: Callable[[Any], Any], batch: Parameters) -> Array:
    """A copy comes out, as the function may reuse its result."""
    with np.errstate(all="ignore"):
        returned = function(argument(model, batch))
    values = np.asarray(returned).astype(float, casting="same_kind")
    if np.ma.is_masked(returned):  # Whatever lies under a mask, it is no likelihood.
        values[np.ma.getmaskarray(returned)] = -np.inf
    return values


def _strictly(
    model: Model, function: Callable[[Any], Any], name: str, parts: Sequence[Parameters], axes: int
) -> Array:
    found = [_checked(model, function, name, batch, axes) for batch in parts]
    values = np.concatenate(found) if found else np.empty((0,) * axes)
    if not (values < np.inf).all():
        where = tuple(np.argwhere(~(values < np.inf))[0])
        batch, row = divmod(where[0], len(found[0]))
        raise ModelError(
            f"{name} returned {'NaN' if np.isnan(values[where]) else '+inf'} at "
            f"{describe_draw(parts[batch], row)}. Return -inf where the likelihood is zero, "
            "or narrow the prior to where the model is defined."
        )
    return model.power * values


def _checked(
    model: Model, function: Callable[[Any], Any], name: str, batch: Parameters, axes: int
) -> Array:
    size = count_draws(batch)
    try:
        values = _call(model, function, batch)
    except Exception as error:
        for index in range(size if size > 1 else 0):  # Name the draw at fault, if one alone is.
            _checked(model, function, name, select(batch, slice(index, index + 1)), axes)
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
