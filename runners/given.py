"""Posterior draws that a user brings, in any of the usual containers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from runners.arrays import Array
from runners.errors import ModelError
from runners.samples import Samples


def element_names(name: str, shape: Sequence[int]) -> list[str]:
    """`theta[0]`, `theta[1]`, … for a vector; `L[0,0]`, … for a matrix."""
    return [f"{name}[{','.join(map(str, at))}]" if at else name for at in np.ndindex(*shape)]


def posterior_columns(posterior: Any) -> dict[str, Array]:
    """Those of an InferenceData's `posterior` group, one chain after another."""
    axes = ["sample"] if "sample" in posterior.dims else ["chain", "draw"]  # As ArviZ stacks them
    if not set(axes) <= set(posterior.dims):
        raise ModelError("The posterior must have the dimensions chain and draw.")
    arrays = {str(name): x.transpose(*axes, ...).values for name, x in posterior.data_vars.items()}
    return {
        element: column
        for name, values in arrays.items()
        for element, column in _elements(name, values, values.ndim - len(axes)).items()
    }


def given_samples(draws: Any, weights: ArrayLike | None, names: Sequence[str]) -> Samples:
    """The draws of the parameters `names`, in their order of sampling.

    Args:
        draws: an InferenceData, a DataFrame, or name → array. An array has a first axis of draws,
            or two of chains and steps; then come the axes of a vector or a matrix.
    """
    if not hasattr(draws, "columns"):  # An InferenceData, or bilby's result
        draws = getattr(draws, "posterior", draws)
    if hasattr(draws, "data_vars"):
        columns = posterior_columns(draws)
    elif isinstance(draws, Mapping) or hasattr(draws, "columns"):
        ranks = {name.partition("[")[0]: name.count(",") + 1 for name in names if "[" in name}
        columns = {}
        for name, values in draws.items():
            if name in names or name in ranks:
                rank = 0 if name in names else ranks[name]
                columns |= _elements(name, np.asarray(values), rank)
    else:
        raise ModelError(
            'draws must be name → array, as in {"mu": chain[:, 0]}, a DataFrame or an '
            f"InferenceData, not {type(draws).__name__}."
        )
    if missing := [name for name in names if name not in columns]:
        raise ModelError(f"The draws lack {', '.join(missing[:6])}, which the model samples.")
    return weighted({name: columns[name] for name in names}, weights)


def weighted(
    columns: Mapping[str, ArrayLike],
    weights: ArrayLike | None = None,
    log_likelihood: ArrayLike | None = None,
    cube: Array | None = None,
) -> Samples:
    """Another sampler's draws, checked. What it does not state is NaN."""
    parameters = {name: _numbers(name, values) for name, values in columns.items()}
    size = max(map(len, parameters.values()), default=0)
    weights = np.ones(size) if weights is None else _numbers("weights", _in_order(weights))
    for name, values in [*parameters.items(), ("weights", weights)]:
        if values.shape != (size,):
            raise ModelError(f"There are {size:,} draws, but {name} has shape {values.shape}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.sum() > 0):
        raise ModelError(
            "There must be draws, with weights that are finite, not negative and not all zero. "
            "If they are logarithms, give exp(weights − weights.max())."
        )
    unknown = np.full(size, np.nan)
    stated = unknown if log_likelihood is None else _numbers("ln L", log_likelihood)
    with np.errstate(divide="ignore"):
        samples = Samples(parameters, stated, unknown, np.log(weights), None, cube=cube)
    return samples[weights > 0]


def _elements(name: str, values: Array, rank: int) -> dict[str, Array]:
    """`rank` is the number of axes that one draw has."""
    if not 0 < (axes := values.ndim - rank) <= 2:
        raise ModelError(f"The draws of {name} have shape {values.shape}, unlike the model's.")
    names = element_names(name, values.shape[axes:])
    flat = values.reshape(*values.shape[:axes], len(names))
    return {element: _in_order(flat[..., index]) for index, element in enumerate(names)}


def _in_order(values: ArrayLike) -> Array:
    """One chain after another. The longer of two axes is that of the steps."""
    values = np.asarray(values)
    return (values.T if values.ndim == 2 and len(values) > values.shape[1] else values).ravel()


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ModelError(f"The draws of {name} are not all numbers: {error}.") from error
