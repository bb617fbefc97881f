"""Which modes each hypothesis may favour."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from runners.errors import ModelError
from runners.problems.hyperparameters import Hyperparameters

Choices = Mapping[int, tuple[int, ...]]
"""A multipole that a model acts on → the values that its favoured order m′ may take."""


@dataclass(frozen=True)
class Hypothesis:
    """The multipoles that it acts on by default, and the orders that it allows each."""

    multipoles: tuple[int, ...]
    orders: Callable[[int], Iterable[int]]


HYPOTHESES = {
    "isotropic": Hypothesis((), lambda ell: ()),
    "planarity": Hypothesis((2, 3), lambda ell: (ell,)),
    "m-preference": Hypothesis((2, 3, 4, 5), lambda ell: range(ell + 1)),
    "m-preference-l23": Hypothesis((2, 3), lambda ell: range(ell + 1)),
    "mirror-parity": Hypothesis((2, 3, 4, 5), lambda ell: range(ell % 2, ell + 1, 2)),
}


def choices_of(name: str, prior: Hyperparameters, available: Sequence[int]) -> Choices:
    """What the hypothesis may favour on a sky with the `available` multipoles."""
    if name not in HYPOTHESES:
        raise ModelError(f"Unknown hypothesis '{name}'. Known: {', '.join(HYPOTHESES)}.")
    hypothesis = HYPOTHESES[name]
    if not hypothesis.multipoles:
        return {}
    default = [ell for ell in hypothesis.multipoles if ell in available] or hypothesis.multipoles
    multipoles = parse_multipoles(prior.get("multipoles", list(default)))
    if missing := [ell for ell in multipoles if ell not in available]:
        raise ModelError(
            f"{name} is to act on l = {missing[0]}, but the data hold l = {available[0]} to "
            f"{available[-1]}. Change `multipoles`, or the dataset's `lmin` and `lmax`."
        )
    return {ell: tuple(hypothesis.orders(ell)) for ell in multipoles}


def parse_multipoles(given: Any) -> list[int]:
    """From a list such as [2, 3], one number, or a text such as "2-5" or "2,4"."""
    multipoles: set[int] = set()
    for part in given if isinstance(given, list | tuple) and given else str(given).split(","):
        match = re.fullmatch(r"(\d{1,3})(?:\.0)?(?:\s*[-–]\s*(\d{1,3}))?", str(part).strip())
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else ()
        if not span:
            raise ModelError(
                f'multipoles must be a list such as [2, 3] or a range such as "2-5", not {given!r}.'
            )
        multipoles.update(span)
    return sorted(multipoles)
