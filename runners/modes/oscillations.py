"""The peaks along a coordinate in which ln L oscillates, as it does in a period.

The scan is refined until it resolves the oscillation, so its cost follows the number of
independent frequencies. Whatever acts as the coordinate's phase is drawn afresh too.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from runners.arrays import Array, log_standard_normal
from runners.modes.audit import NEGLECTED
from runners.modes.landscape import Landscape, highest
from runners.modes.peaks import Peak
from runners.modes.rivals import rivals

# Of 16 neighbouring points, about 11 are turning points in noise, and 3 in a well-resolved wave.
_WINDOW, _MOST_TURNS = 16, 5
_RIPPLE = 1e-3  # In ln L. Less is a solver's noise.
MOST_POINTS = 2**18
_TEST_POINTS = 48
_STEADY = (
    1.8  # Of the sum of two changes in ln L over their difference. Chance gives 1, ± a quarter.
)
_MOST_SIGNS = 8  # Whose pairs are tried
_STARTS, _MOST_STARTS = 5, 96
_REDRAWS = 24  # On each of the best crests
_RIVALS, _RIVAL_CALLS = 2, 16  # So many are scanned from, and more within so many breadths.


def oscillates(values: Array) -> Array:
    """For each gap between a scan's points, whether the scan fails to resolve ln L around it."""
    if len(values) <= _WINDOW + 1:
        return np.zeros(max(len(values) - 1, 0), dtype=bool)
    with np.errstate(invalid="ignore"):
        rises = np.diff(values)
        clear = np.abs(rises) > _RIPPLE + 1e-9 * np.abs(values[1:])
        turns = (np.sign(rises[1:]) * np.sign(rises[:-1]) < 0) & clear[1:] & clear[:-1]
    crowded = np.convolve(turns, np.ones(_WINDOW), "valid") > _MOST_TURNS
    return np.convolve(crowded, np.ones(_WINDOW + 1)) > 0


def oscillation_peaks(landscape: Landscape, found: Sequence[tuple[Peak, int, Array]]) -> Array:
    """Starts for each (base, column, quantiles scanned so far), at places not yet optimised."""
    grids, starts = landscape.findings.grids, [np.empty((0, landscape.dimension))]
    for base, column, quantiles in found:
        if str(column) not in grids:
            grids[str(column)] = _resolve(landscape, base, column, quantiles)
    # One base for each column, and the main one twice in three rounds.
    bases = {
        column: base for base, column, _ in found[:: 1 if landscape.rng.random() < 1 / 3 else -1]
    }
    crests = [_crests(landscape, base, column, 1) for column, base in bases.items()]
    starts += [z[:_STARTS] for z, _ in crests]
    crests = [(z[_STARTS:], values[_STARTS:]) for z, values in crests]
    last_call = landscape.evaluator.calls + _RIVAL_CALLS * landscape.breadth
    for count, (rival, column) in enumerate(rivals(landscape)):
        if (
            count >= _RIVALS and landscape.evaluator.calls > last_call
        ) or landscape.evaluator.refused:
            break
        z, values = _crests(landscape, rival, column, 2)
        starts.append(z[:2])
        crests.append((z[2:], values[2:]))
    # Where a signal is weak, hundreds of crests share the evidence. Those that a fitted mixture
    # already neglects before they are optimised will matter most.
    if crests and landscape.coverage.draws:
        z, values = map(np.concatenate, zip(*crests, strict=True))
        heights = values + log_standard_normal(z)
        excess = landscape.coverage.excess(landscape.findings.symmetry.in_order(z), heights)
        starts.append(highest(z, np.where(excess > NEGLECTED, excess, -np.inf), _MOST_STARTS))
    return np.concatenate(starts)


def _line(base: Peak, column: int, quantiles: Array) -> Array:
    z = np.tile(base.summit, (len(quantiles), 1))
    z[:, column] = ndtri(quantiles)
    return z


def _allowed_quantiles(landscape: Landscape, base: Peak, column: int, count: int) -> Array:
    """At random, and inside the constraint as far as can be, however little it leaves."""
    if not landscape.confined:
        return landscape.rng.random(count)
    evaluator, quantiles = landscape.evaluator, landscape.rng.random(20 * landscape.breadth)
    inside = evaluator.model.allows(evaluator.parameters(_line(base, column, quantiles)))
    return quantiles[np.argsort(~inside, kind="stable")[:count]]


def _resolve(landscape: Landscape, base: Peak, column: int, quantiles: Array) -> Array:
    """The edges of cells from 0 to 1, each small against the oscillation around it."""
    grid = np.concatenate([[1e-9], quantiles, [1 - 1e-9]])
    values = landscape.log_likelihood(_line(base, column, grid))
    most = MOST_POINTS * landscape.breadth / 1000
    while len(gaps := np.flatnonzero(oscillates(values))) and len(grid) + len(gaps) <= most:
        # Not the midpoints, which could keep step with a regular oscillation.
        new = grid[gaps] + landscape.rng.uniform(0.4, 0.6, len(gaps)) * np.diff(grid)[gaps]
        values = np.insert(values, gaps + 1, landscape.log_likelihood(_line(base, column, new)))
        grid = np.insert(grid, gaps + 1, new)
    return grid


def _dephasing(landscape: Landscape, base: Peak, column: int) -> Callable[[Array], Array]:
    """A random change of whatever acts as the column's phase, and of nothing else.

    That is an angle, a sign, or the direction of two amplitudes, as of a sine and a cosine. What
    such a change does to ln L depends on the period. A new amplitude, or anything of another
    signal's, does much the same at every period, and that would drown the crests.
    """
    rng, dimension = landscape.rng, landscape.dimension
    z = _line(base, column, _allowed_quantiles(landscape, base, column, 2 * _TEST_POINTS))
    before = landscape.log_likelihood(z).clip(min=-1e100)

    def are_phases(changed: Array) -> Array:
        """Of changes (..., n, d) that are the same in both halves of the test points."""
        gains = landscape.log_likelihood(changed).clip(min=-1e100) - before
        first, second = np.split(gains, 2, axis=-1)
        shared, apart = (np.median(np.abs(first + sign * second), axis=-1) for sign in (1, -1))
        return np.asarray(shared <= _STEADY * apart)

    fresh = np.tile(rng.standard_normal((_TEST_POINTS, dimension)), (2, 1))
    changes = np.where(np.eye(dimension, dtype=bool)[:, None], np.array([fresh, -z])[:, None], z)
    redrawn, flipped = are_phases(changes) & (np.arange(dimension) != column)
    pairs = [
        pair
        for pair in map(list, combinations(np.flatnonzero(flipped & ~redrawn)[:_MOST_SIGNS], 2))
        if are_phases(_turned(z, pair, np.pi / 2))
    ]

    def dephased(z: Array) -> Array:
        for pair in pairs:
            z = _turned(z, pair, rng.uniform(0, 2 * np.pi, len(z)))
        z[:, flipped] *= rng.choice([-1, 1], (len(z), flipped.sum()))
        z[:, redrawn] = rng.standard_normal((len(z), redrawn.sum()))
        return z

    return dephased


def _turned(z: Array, pair: list[int], angle: Array | float) -> Array:
    """In the plane of two columns, which leaves the prior as it is."""
    turned, point = z.copy(), (z[:, pair[0]] + 1j * z[:, pair[1]]) * np.exp(1j * angle)
    turned[:, pair] = np.column_stack([point.real, point.imag])
    return turned


def _crests(landscape: Landscape, base: Peak, column: int, stride: int) -> tuple[Array, Array]:
    """The best point found on each of the highest crests, best first, and its ln L.

    A crest spans about five cells, and a draw is made in one of every `stride`.
    """
    grids, key = landscape.findings.grids, str(column)
    if landscape.confined:  # The constraint may allow this base what it hid from the last.
        fresh = _allowed_quantiles(landscape, base, column, 4 * _WINDOW)
        grids[key] = _resolve(landscape, base, column, np.union1d(grids[key][1:-1], fresh))
    rng, grid, dephased = landscape.rng, grids[key], _dephasing(landscape, base, column)

    def draw(cells: Array) -> tuple[Array, Array]:
        z = dephased(_line(base, column, np.interp(cells, np.arange(len(grid)), grid)))
        return z, landscape.log_likelihood(z)

    count = (len(grid) - 1) // stride
    cells = stride * (np.arange(count) + rng.random(count))
    z, values = draw(cells)
    count = min(landscape.breadth // 8, len(grid) // 24 + 4)
    # In the wrong phase, a strong signal's crest is a trough.
    depths = np.where(values > -np.inf, -values, -np.inf)
    troughs = _new_crests(landscape, cells, z, depths, count // 3)
    best = np.union1d(_new_crests(landscape, cells, z, values, count), troughs)
    around = (cells[best, None] + rng.uniform(-3, 3, (len(best), _REDRAWS))).ravel()
    nearby, heights = draw(around)
    z = np.vstack([z[best], nearby])
    cells, values = np.append(cells[best], around), np.append(values[best], heights)
    best = _new_crests(landscape, cells, z, values, len(best))
    return z[best], values[best]


def _new_crests(landscape: Landscape, cells: Array, z: Array, values: Array, count: int) -> Array:
    """The indices of the `count` best points, no two on one crest and none on a known peak."""
    order = np.argsort(-values)[: min(np.isfinite(values).sum(), 10_000)]
    chosen: list[int] = []
    taken: set[int] = set()
    for index in order[~_visited(landscape, z[order])]:
        if len(chosen) < count and (cell := int(cells[index])) not in taken:
            chosen.append(index)
            taken.update(range(cell - 6, cell + 7))
    return np.array(chosen, dtype=int)


def _visited(landscape: Landscape, z: Array) -> Array:
    """Whether every oscillating coordinate of each point lies on one known peak."""
    findings = landscape.findings
    columns = [int(column) for column in findings.grids]
    z = findings.folding.fold(findings.symmetry.in_order(z))[:, columns]
    summits = np.array([peak.summit for peak in findings.peaks])
    order, signs = findings.folding.signed_columns(summits)
    visited, ranks = np.zeros(len(z), dtype=bool), np.argsort(z[:, 0])
    rising = z[ranks, 0]
    for peak, folded, sign in zip(
        findings.peaks, order[:, columns], signs[:, columns], strict=True
    ):
        # The cap is for a peak of no amplitude, whose width is the prior's.
        reach = np.minimum(5 * peak.scales[folded], 0.05)
        place = sign * peak.summit[folded]
        near = ranks[slice(*np.searchsorted(rising, [place[0] - reach[0], place[0] + reach[0]]))]
        visited[near] |= (np.abs(z[near] - place) < reach).all(axis=1)
    return visited
