"""Finding interchangeable components and idle signs, from the likelihood's values alone.

Where all coordinates are equal, every swap leaves the point as it is. So two coordinates that
play the same part give the same ln L when either alone is moved from there.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from runners.arrays import Array, log_standard_normal
from runners.densities.folding import Family, Symmetry
from runners.evaluator import Evaluator
from runners.modes.peaks import Peak

# Any values would do that are not special to a prior.
_LEVELS = np.array([-0.83, -0.19, 0.37])
_MOVES = np.array([0.31, 0.71, 1.13])
_TIE = 1e-11  # Just enough to meet a strict ordering
_VALLEY = 1.0  # In ln density
_SEAM = 1e-4  # The share of a prior between its end and the points that test whether it wraps


def find_symmetry(evaluator: Evaluator, z: Array, log_likelihood: Array) -> Symmetry:
    """z, (n, d), are prior draws of positive likelihood. No call is made outside a constraint."""
    chains = orderings(np.unique(z, axis=0))
    best = z[np.argsort(-log_likelihood)]
    generic = best[[0, len(z) // 4, len(z) // 2]]
    ranks, units = np.zeros(z.shape[1]), np.eye(z.shape[1])
    for chain in chains:
        ranks[chain] = np.arange(len(chain))
    tied = _LEVELS[:, None] + _TIE * ranks
    here, beside = evaluator.explore(tied), evaluator.explore(tied + _TIE * ranks)
    with np.errstate(invalid="ignore"):
        noise = 100 * np.nan_to_num(np.abs(here - beside), posinf=0).max()

    def equal(first: Array, second: Array) -> Array:
        return np.asarray(np.isclose(first, second, rtol=1e-10, atol=1e-10 + noise).all(axis=-1))

    def responses(points: Array, columns: Array) -> Array:
        """ln L as each column alone moves from each of three points; (columns, 3)."""
        moved = (points + _MOVES[:, None] * units[columns, None]).reshape(-1, z.shape[1])
        values = evaluator.explore(moved)
        if chains:  # Extrapolated to an exact tie: ln L can feel even this gap, in a period.
            wider = evaluator.explore(moved + _TIE * ranks)
            possible = np.isfinite(values + wider)
            values[possible] += values[possible] - wider[possible]
        return values.reshape(len(columns), -1)

    def companions(keys: Array, orbit: Array) -> Array | None:
        """The orbit's columns in the order of the `keys` that they go with, if they do."""
        parted = [tied + _MOVES[::-1, None] * units[keys[k:]].sum(0) for k in range(1, len(keys))]
        found = np.array([responses(points, orbit) for points in parted])
        same = equal(found[:, :, None], found[:, None])
        if same[0].all():
            return None
        first = same[0].sum(axis=1).argmin()
        return orbit[np.argsort((~same[:, first]).sum(axis=0), kind="stable")]

    def holds(family: Family) -> bool:
        """Whether ln L at ordinary points survives a swap of each pair of neighbours."""
        pairs = []
        for left, right in zip(family.blocks, family.blocks[1:], strict=False):
            before = generic.copy()
            if family.ordered:  # Components whose keys are equal can swap the rest.
                before[:, right[0]] = before[:, left[0]] + _TIE
                left, right = left[1:], right[1:]
            after = before.copy()
            after[:, left], after[:, right] = before[:, right], before[:, left]
            pairs.append([before, after])
        values = evaluator.explore(np.reshape(pairs, (-1, z.shape[1]))).reshape(-1, 2, 3)
        slack = 1e-4 if family.ordered else 1e-10
        return bool(np.isfinite(values).all() and np.allclose(values[:, 0], values[:, 1], slack))

    unordered = np.setdiff1d(np.arange(z.shape[1]), np.concatenate([[], *chains]))
    alone = responses(tied, unordered) if len(unordered) else np.empty((0, 3))
    groups = np.unique(equal(alone[:, None], alone) & np.isfinite(alone).any(axis=1), axis=0)
    orbits = [unordered[group] for group in groups if group.sum() > 1]
    families: list[Family] = []
    for number, keys in enumerate([*chains, *orbits]):
        used = {int(column) for family in families for column in family.blocks.flat}
        if used.intersection(keys):
            continue
        others = [
            orbit
            for orbit in orbits
            if len(orbit) == len(keys) and not used.union(keys).intersection(orbit)
        ]
        linked = [found for orbit in others if (found := companions(keys, orbit)) is not None]
        family = Family(np.column_stack([keys, *linked]), ordered=number < len(chains))
        if holds(family):
            families.append(family)
    flips = np.flatnonzero(_unchanged(evaluator, generic, generic * (1 - 2 * units[:, None])))
    symmetry, circles = Symmetry(families, flips), np.setdiff1d(_circles(evaluator, generic), flips)
    # One component's chart alone must not turn: its copies would no longer be its images.
    alike = [np.isin(symmetry.images([column]), circles).all() for column in circles]
    return replace(symmetry, circles=circles[np.array(alike, dtype=bool)])


def confirmed(evaluator: Evaluator, symmetry: Symmetry, peak: Peak) -> Symmetry:
    """What holds at the main peak too: far from it, ln L is so large that rounding hides much."""
    summit, units = peak.summit[None], np.eye(evaluator.dimension)
    flipped = summit * (1 - 2 * units[symmetry.flips, None])
    families = []
    for family in symmetry.families:
        turned = summit.copy()
        turned[:, family.blocks] = summit[:, np.roll(family.blocks, 1, axis=0)]
        if family.ordered or _unchanged(evaluator, summit, turned[None]).all():
            families.append(_paired(evaluator, family, peak) if len(family.blocks) == 2 else family)
    flips = symmetry.flips[_unchanged(evaluator, summit, flipped)]
    return Symmetry(families, flips, symmetry.circles)


def distinct_components(evaluator: Evaluator, family: Family, flips: Array, peak: Peak) -> int:
    """How many are left, at the peak, beside the largest set with no valley between them.

    To fold a mode that runs into its own image would only cut it into an awkward shape.
    """
    summit = peak.summit.copy()
    summit[flips] = np.abs(summit[flips])
    count, values = len(family.blocks), summit[family.blocks]
    first, second = np.triu_indices(count, 1)
    z, rows = np.tile(summit, (len(first), 1)), np.arange(len(first))[:, None]
    z[rows, family.blocks[first]] = z[rows, family.blocks[second]] = (
        values[first] + values[second]
    ) / 2
    joined = evaluator.explore(z) + log_standard_normal(z) > peak.height - _VALLEY
    return count - 1 - int(np.bincount(np.append(first[joined], second[joined]), minlength=1).max())


def _paired(evaluator: Evaluator, family: Family, peak: Peak) -> Family:
    """With two components, a swap is the same whichever coordinates go together.

    Those that do are the ones whose slopes change most when the other is moved.
    """
    blocks, units = family.blocks.copy(), np.eye(evaluator.dimension)
    steps = np.minimum(3 * peak.scales, 1)[:, None] * units
    moves = np.vstack([steps[blocks.ravel()], 0 * units[0]])
    values = evaluator.explore((peak.summit + moves[:, None] + moves).reshape(-1, len(units)))
    values = values.reshape(len(moves), -1).clip(min=-1e100)
    mixed = np.abs(values[:-1, :-1] - values[:-1, -1:] - values[-1:, :-1] + values[-1, -1])
    mixed = (mixed / np.sqrt(np.outer(np.diag(mixed), np.diag(mixed)) + 1e-300)).clip(max=1)
    mixed = mixed.reshape(2 * blocks.shape) ** 2
    # The leading eigenvector is the pairing that keeps the most within components.
    affinity = mixed[0, :, 0] + mixed[1, :, 1] - mixed[0, :, 1] - mixed[1, :, 0]
    sides = np.linalg.eigh(affinity)[1][:, -1]
    crossed = sides * sides[0] < 0
    blocks[:, crossed] = blocks[::-1, crossed]
    return Family(blocks, family.ordered)


def _unchanged(evaluator: Evaluator, points: Array, images: Array) -> Array:
    """Whether each set of images, (k, n, d), has the ln L of the points, (n, d)."""
    values = evaluator.explore(np.vstack([points, *images])).reshape(-1, len(points))
    return np.isclose(values[1:], values[0], rtol=1e-10, atol=1e-8).all(axis=1)


def _circles(evaluator: Evaluator, points: Array) -> Array:
    """The columns in which ln L runs smoothly from the prior's upper end into its lower one.

    So a phase needs no declaring: `stats.uniform(0, 2 * np.pi)` serves as well as `Periodic()`.
    """
    count, units = len(points), np.eye(points.shape[1], dtype=bool)[:, None, None]
    across = ndtri(np.array([-1, 1, 3]) * _SEAM % 1)[:, None, None]
    values = evaluator.explore(np.where(units, across, points).reshape(-1, points.shape[1]))
    with np.errstate(invalid="ignore"):
        over, beside = np.diff(values.reshape(-1, 3, count), axis=1).swapaxes(0, 1)
        smooth = (np.abs(over - beside) < 0.2 * np.abs(beside)).sum(axis=1) > count / 2
    declared = [f.columns.start for f, p in evaluator.model.prior.angular() if p.dimension == 1]
    spheres = [f.columns for f, p in evaluator.model.prior.angular() if p.dimension > 1]
    smooth[declared] = True
    for columns in spheres:
        smooth[columns] = False
    return np.flatnonzero(smooth)


def orderings(z: Array) -> list[Array]:
    """Each set of columns that rises in the same order in every draw."""
    if len(z) < 30:  # So few could do that by chance.
        return []
    below = np.array([(column[:, None] < z).all(axis=0) for column in z.T])
    related = below | below.T | np.eye(len(below), dtype=bool)
    groups = [np.flatnonzero(row) for row in np.unique(related, axis=0) if row.sum() > 1]
    closed = [group for group in groups if (related[group] == related[group[0]]).all()]
    return [group[np.argsort(below[:, group].sum(axis=0))] for group in closed]
