"""Folding the copies of a mode onto one, so that a density is fitted once and serves them all.

A folding only shapes a density. Every draw is still weighted by its own prior, constraint and
likelihood, so a symmetry that does not hold costs efficiency and nothing else.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from runners.arrays import Array

_APART = 9.0  # Squared standard deviations, beyond which two copies of a mode are two modes
_RELABELLINGS = 3


@dataclass(frozen=True)
class Family:
    """n interchangeable components of m coordinates each.

    Attributes:
        blocks: (n, m), their columns.
        ordered: whether the model allows only a rising order of each block's first coordinate.
    """

    blocks: Array
    ordered: bool


@dataclass(frozen=True)
class Symmetry:
    """The likelihood ignores the signs of the columns `flips`. The ends of `circles` meet."""

    families: list[Family] = field(default_factory=list)
    flips: Array = field(default_factory=lambda: np.zeros(0, dtype=int))
    circles: Array = field(default_factory=lambda: np.zeros(0, dtype=int))

    def images(self, columns: list[int]) -> Array:
        """The same columns of each component in turn, (n, len(columns)); none if they span two."""
        for family in self.families:
            if (inside := np.isin(columns, family.blocks)).any():
                if not inside.all():
                    return np.empty((0, len(columns)), dtype=int)
                rows, places = np.transpose([np.argwhere(family.blocks == c)[0] for c in columns])
                return (
                    family.blocks[:, places] if len(set(rows)) == 1 else family.blocks[:0, places]
                )
        return np.array([columns])

    def order(self, z: Array) -> Array:
        """The columns of each point, (n, d), in the order that an ordering constraint allows."""
        columns = np.tile(np.arange(z.shape[1]), (len(z), 1))
        for family in self.families:
            if family.ordered:
                ranks = np.argsort(z[:, family.blocks[:, 0]], axis=1)
                columns = _permuted(columns, family.blocks, ranks)
        return columns

    def in_order(self, z: Array) -> Array:
        if not any(family.ordered for family in self.families):
            return z
        return np.take_along_axis(z, self.order(z), axis=1)


@dataclass(frozen=True)
class Slots:
    """Each of r slots in turn takes the component nearest to it. The rest keep their order.

    `centres` and `scales` have shape (r, m).
    """

    family: Family
    centres: Array
    scales: Array

    def assignment(self, z: Array) -> Array:
        """For each point, the number of the component in each slot; (points, n)."""
        components = z[:, self.family.blocks]
        count, last = np.arange(len(z)), len(self.centres)
        slot_of = np.full(components.shape[:2], last)
        for slot, (centre, scale) in enumerate(zip(self.centres, self.scales, strict=True)):
            distances = np.log1p(((components - centre) / (2 * scale)) ** 2).sum(axis=2)
            slot_of[count, np.where(slot_of < last, np.inf, distances).argmin(axis=1)] = slot
        return np.argsort(slot_of, axis=1, kind="stable")


@dataclass(frozen=True)
class Folding:
    """Sorts components into `slots`, and then drops the signs of the columns `flips`.

    `unsigned` are the columns whose signs play no part in the sorting. By default it does nothing.
    """

    slots: list[Slots] = field(default_factory=list)
    flips: Array = field(default_factory=lambda: np.zeros(0, dtype=int))
    unsigned: Array = field(default_factory=lambda: np.zeros(0, dtype=int))

    @property
    def folds(self) -> bool:
        return bool(self.slots or len(self.flips))

    @property
    def copies(self) -> int:
        """How many allowed points fold onto each one."""
        free = [each for each in self.slots if not each.family.ordered]
        placings = (math.perm(len(each.family.blocks), len(each.centres)) for each in free)
        return math.prod(placings) * 2 ** len(self.flips)

    def signed_columns(self, z: Array) -> tuple[Array, Array]:
        """The column of z, (n, d), that each folded coordinate is, and the sign that it takes."""
        columns, sizes = np.tile(np.arange(z.shape[1]), (len(z), 1)), z.copy()
        sizes[:, self.unsigned] = np.abs(z[:, self.unsigned])
        for each in self.slots:
            columns = _permuted(columns, each.family.blocks, each.assignment(sizes))
        signs = np.ones(z.shape)
        signs[:, self.flips] = np.copysign(1, np.take_along_axis(z, columns[:, self.flips], 1))
        return columns, signs

    def fold(self, z: Array) -> Array:
        """Of points (..., d)."""
        if not self.folds:
            return z
        flat = z.reshape(-1, z.shape[-1])
        columns, signs = self.signed_columns(flat)
        return (signs * np.take_along_axis(flat, columns, axis=1)).reshape(z.shape)

    def fold_normal(self, mean: Array, axes: Array) -> tuple[Array, Array]:
        (columns,), (signs,) = self.signed_columns(mean[None])
        return signs * mean[columns], signs[:, None] * axes[columns]

    def aligned(self, z: Array, points: Array) -> Array:
        """The images of z that lie in the same copies as `points`. Either may be one row."""
        columns, signs = self.signed_columns(points)
        return np.take_along_axis(signs * self.fold(z), np.argsort(columns, axis=1), axis=1)

    def log_share(self, z: Array) -> Array:
        """ln of the share of a folded point's density that falls to its image z, (..., d)."""
        share = np.full(z.shape[:-1], -math.log(self.copies))
        for each in self.slots:
            if each.family.ordered:
                share[(np.diff(z[..., each.family.blocks[:, 0]]) < 0).any(axis=-1)] = -np.inf
        return share

    def in_order(self, z: Array) -> Array:
        """The images of points (n, d) that an ordering constraint allows."""
        return Symmetry([each.family for each in self.slots]).in_order(z)

    def unfold(self, u: Array, rng: np.random.Generator) -> Array:
        """A random image of each point (..., d). It is void, NaN, if none folds onto it."""
        if not self.folds:
            return u
        z = u.reshape(-1, u.shape[-1]).copy()
        z[:, self.flips] *= rng.choice([-1, 1], (len(z), len(self.flips)))
        for each in self.slots:
            if not each.family.ordered:
                places = np.argsort(rng.random((len(z), len(each.family.blocks))), axis=1)
                places[:, len(each.centres) :].sort(axis=1)
                z = _permuted(z, each.family.blocks, np.argsort(places, axis=1))
        images = self.in_order(z).reshape(u.shape)
        images[(self.fold(images) != u).any(axis=-1)] = np.nan
        return images


def fit_folding(
    symmetry: Symmetry, counts: Sequence[int], mode: Array, scales: Array, z: Array
) -> Folding:
    """With `counts` slots for each family, starting from the main `mode` and its widths.

    The slots are fitted to posterior draws z by relabelling them in turn (Stephens 2000).
    """
    mode, z = mode.copy(), z.copy()
    for points in (mode, z):
        points[..., symmetry.flips] = np.abs(points[..., symmetry.flips])
    slots = [
        _fit_slots(Slots(family, mode[family.blocks], scales[family.blocks]), z, count)
        for family, count in zip(symmetry.families, counts, strict=True)
        if count
    ]
    folding = Folding(slots, unsigned=symmetry.flips)
    low, middle, high = np.quantile(folding.fold(z)[:, symmetry.flips], [0.16, 0.5, 0.84], axis=0)
    return replace(folding, flips=symmetry.flips[(2 * middle) ** 2 > _APART * (high - low) ** 2])


def _fit_slots(slots: Slots, z: Array, count: int) -> Slots:
    def narrowest_first(centres: Array, scales: Array) -> Slots:
        order = np.argsort(np.log(scales).sum(axis=1))
        return Slots(slots.family, centres[order], scales[order])

    blocks, slots = slots.family.blocks, narrowest_first(slots.centres, slots.scales)
    for _ in range(_RELABELLINGS):
        placed = _permuted(z, blocks, slots.assignment(z))[:, blocks]
        low, middle, high = np.quantile(placed, [0.1, 0.5, 0.9], axis=0)
        slots = narrowest_first(middle, (high - low) / 2.56 + 1e-100)
    return Slots(slots.family, slots.centres[:count], slots.scales[:count])


def _permuted(z: Array, blocks: Array, order: Array) -> Array:
    """With the component numbered `order`, (points, n), in each place."""
    z = z.copy()
    z[:, blocks] = np.take_along_axis(z[:, blocks], order[..., None], axis=1)
    return z
