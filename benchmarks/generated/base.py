"""What a family gives, and the random choices that families share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from benchmarks.known import Known
from runners import Model
from runners.arrays import Array, Parameters

T = TypeVar("T")


class Truth(NamedTuple):
    log_z: float
    error: float = 1e-6  # Rounding, in a closed form


class Draft(NamedTuple):
    description: str
    build: Callable[[], Model]
    truth: Truth


Family = Callable[[Generator, int], Draft]
"""A generator and the fineness of the quadrature, to a problem."""


@dataclass(frozen=True, kw_only=True)
class Generated(Known):
    family: str
    description: str


def product(*truths: Truth) -> Truth:
    """The evidence of independent parts."""
    return Truth(sum(truth.log_z for truth in truths), sum(truth.error for truth in truths))


def pick(rng: Generator, *choices: T) -> T:
    return choices[rng.integers(len(choices))]


def span(rng: Generator, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def spans(rng: Generator, low: float, high: float, size: int) -> Array:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def count(rng: Generator, low: int, high: int) -> int:
    """A whole number, both ends included, uniform in the logarithm."""
    return int(span(rng, low, high + 1))


def ascend(x: Array) -> Array:
    """Whether each row does."""
    return np.asarray((np.diff(x) > 0).all(axis=1))


def disguised(
    rng: Generator,
    priors: Mapping[str, Any],
    log_likelihood: Callable[[Parameters], Array],
    observed: Array,
    ordered: Sequence[str] = (),
) -> Callable[[], Model]:
    """A builder whose parameters have meaningless names, in a random order.

    The priors must be unconditional. A constraint makes the `ordered` parameters ascend.
    """
    letters = (rng.choice(list(ascii_lowercase), 3) for _ in priors)
    aliases = ["".join(stem) + ascii_lowercase[index] for index, stem in enumerate(letters)]
    alias = dict(zip(rng.permutation(list(priors)).tolist(), aliases, strict=True))

    def ascending(p: Parameters) -> Array:
        return ascend(np.column_stack([p[alias[name]] for name in ordered]))

    return lambda: Model(
        {alias[name]: priors[name] for name in alias},
        lambda p: log_likelihood({name: p[alias[name]] for name in alias}),
        observed=observed,
        constraint=ascending if len(ordered) > 1 else None,
    )
