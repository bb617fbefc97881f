"""What PyMC's and NumPyro's models have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from runners.arrays import Array, Parameters
from runners.errors import ModelError
from runners.given import element_names
from runners.model import Model
from runners.priors.unconstrained import Unconstrained

Shapes = Mapping[str, Sequence[int]]


def names_in(shapes: Shapes) -> tuple[str, ...]:
    return tuple(each for name, shape in shapes.items() for each in element_names(name, shape))


def variables_in(shapes: Shapes) -> list[str]:
    """For each element, its variable."""
    return [name for name, shape in shapes.items() for _ in np.ndindex(*shape)]


def unpacked(vector: Any, shapes: Shapes) -> dict[str, Any]:
    """The variables in one flat vector."""
    ends = np.cumsum([0, *(np.prod(shape, dtype=int) for shape in shapes.values())])
    parts = zip(shapes.items(), ends, ends[1:], strict=False)
    return {name: vector[start:end].reshape(shape) for (name, shape), start, end in parts}


def improper(name: str) -> ModelError:
    return ModelError(
        f"The prior of {name} cannot be drawn from, so it is improper or not known to be "
        "normalised. An evidence needs a prior that integrates to 1."
    )


def discrete(name: str) -> ModelError:
    return ModelError(f"{name} is discrete, so NUTS cannot sample it. Sum it out of the model.")


def require_plain_terms(terms: Sequence[str], observed: Sequence[Any], kind: str) -> None:
    """A free term of the log density may belong to the prior, which it would leave unnormalised."""
    if len(terms) > (0 if observed else 1):
        raise ModelError(
            f"The {kind} {terms[0]} may leave the prior unnormalised. A {kind} counts as the "
            "likelihood only if it is the one such term, and nothing is observed. Write it as a "
            "distribution: an observed one if it is of the data."
        )
    if not (terms or observed):
        raise ModelError("The model observes nothing. Give it its data.")


def program_model(
    prior: Unconstrained,
    shapes: Shapes,
    log_likelihood: Callable[[Array], Array],
    derived: Callable[[Array], Array],
    derived_shapes: Shapes,
    observed: Sequence[Any],
) -> Model:
    """Both functions take rows of the parameters' values."""
    names = names_in(shapes)

    def rows(p: Parameters) -> Array:
        return np.column_stack([p[name] for name in names])

    def by_name(p: Parameters) -> Array:
        values = log_likelihood(rows(p))
        return np.where(values < np.inf, values, -np.inf)  # NUTS takes NaN so too.

    def others(p: Parameters) -> dict[str, Array]:
        return dict(zip(names_in(derived_shapes), derived(rows(p)).T, strict=True))

    prior.require_bijection()
    values = np.concatenate([np.ravel(each) for each in observed]) if observed else None
    return Model(
        {names: prior},
        by_name,
        observed=None if values is None else values[np.isfinite(values)],
        derived=others if derived_shapes else None,
    )
