"""Quantiles of any continuous variable, tabulated from its ln density alone.

As in PINV (Derflinger, Hörmann & Leydold 2010), the density is integrated piece by piece and the
value interpolated by a polynomial. Here that is a polynomial in z and the sums are in logarithms,
so the far tails are as good as the centre. A piece is split until its slope matches the density.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from runners.arrays import Array
from runners.priors.inversion import from_log_tails
from runners.priors.limits import LOG_ROOT_TWO_PI
from runners.priors.table_ends import LogDensity, Tail, outline

_DEGREE, _PARTS = 12, 4
_NODES = (1 + chebyshev.chebpts2(_DEGREE + 1)) / 2
# Relative error of a piece's slope at the centre. Its values are some 1,000 times better.
_TOLERANCE = 1e-9
# A polynomial's slope magnifies the rounding of its nodes by about this.
_MAGNIFICATION = 2 * _DEGREE**2
# An error below this that splitting does not lessen is the density's own noise. A piece with a
# larger one lies on a jump, and is made a straight line.
_NOISE = 1e-2
# These bound the work on a density that is rough everywhere.
_MOST_ROUNDS, _MOST_PIECES = 64, 20_000
# Stands for the infinite z at a cut in the density.
_LAST_Z = 50.0


@dataclass(frozen=True)
class Table:
    """Piece i runs from z = `breaks[i]`. Its polynomial is in (z − `origins[i]`) / `spans[i]`."""

    breaks: Array
    origins: Array
    spans: Array
    coefficients: Array
    lower: Tail
    upper: Tail
    log_total: float

    def __call__(self, z: Array) -> Array:
        piece = self.breaks[1:-1].searchsorted(z)
        t = (z - self.origins[piece]) / self.spans[piece]
        values = self.coefficients[-1].take(piece)
        for row in self.coefficients[-2::-1]:
            values *= t
            values += row.take(piece)
        if (beyond := z < self.breaks[0]).any():
            values[beyond] = self.lower.quantile(-z[beyond], self.log_total)
        if (beyond := z > self.breaks[-1]).any():
            values[beyond] = self.upper.quantile(z[beyond], self.log_total)
        return values


def tabulate(log_density: LogDensity, low: float, high: float, landmarks: Array) -> Table | None:
    """The table of the density as found, whose `log_total` shows whether any mass was missed."""
    edges, lower, upper = outline(log_density, low, high, landmarks)
    pieces = _Pieces(edges, log_density(_nodes(edges[:-1], edges[1:])), lower, upper)
    fresh, noisy = np.arange(len(edges) - 1), np.zeros(len(edges) - 1, bool)
    errors_before = None
    for _ in range(_MOST_ROUNDS):
        if not np.isfinite(pieces.log_total):
            return None
        errors, allowed = pieces.fit(fresh)[2:]
        if errors_before is not None:
            least = errors.reshape(-1, _PARTS).min(axis=1)
            stalled = (least > errors_before / _PARTS**2) & (errors_before < _NOISE)
            noisy[fresh] = stalled.repeat(_PARTS)
        failed = (errors > allowed) & ~noisy[fresh]
        if len(noisy) > _MOST_PIECES + len(edges) or (not failed.any() and errors_before is None):
            break
        if not failed.any():  # Splitting has moved every z, so check all the pieces again.
            fresh, errors_before = np.arange(len(noisy)), None
            continue
        counts = np.ones(len(noisy), int)
        counts[fresh[failed]] = _PARTS
        pieces = pieces.split(counts, log_density)
        fresh, errors_before = np.flatnonzero((counts > 1).repeat(counts)), errors[failed]
        noisy = noisy.repeat(counts)
    return pieces.table() if np.isfinite(pieces.log_total) else None


class _Pieces:
    """Intervals between `edges`, with the ln density at the nodes of each in a row."""

    def __init__(self, edges: Array, densities: Array, lower: Tail, upper: Tail) -> None:
        self.edges, self.densities, self.lower, self.upper = edges, densities, lower, upper
        peaks = np.nan_to_num(densities.max(axis=1, keepdims=True), neginf=0)
        self._heights = np.exp(densities - peaks)
        self._log_units = peaks + np.log(np.diff(edges))[:, None]
        masses = np.log((self._heights * _integrals()[-1]).sum(axis=1)) + self._log_units[:, 0]
        masses = np.concatenate([[lower.log_mass], masses, [upper.log_mass]])
        self._before = np.logaddexp.accumulate(masses)
        self._after = np.logaddexp.accumulate(masses[::-1])[::-1]
        self.log_total = float(self._before[-1])

    def split(self, counts: Array, log_density: LogDensity) -> "_Pieces":
        parent = np.arange(len(counts)).repeat(counts)
        rank = np.arange(len(parent)) - (counts.cumsum() - counts)[parent]
        starts = self.edges[parent] + rank * (np.diff(self.edges) / counts)[parent]
        edges, new = np.append(starts, self.edges[-1]), counts[parent] > 1
        densities = self.densities[parent]
        densities[new] = log_density(_nodes(edges[:-1][new], edges[1:][new]))
        return _Pieces(edges, densities, self.lower, self.upper)

    def fit(self, chosen: Array) -> tuple[Array, Array, Array, Array]:
        """Each piece's z at its nodes, its polynomial, the slope's error and the error allowed.

        Nodes run from the end nearer z = 0, which keeps the digits of values about the median.
        """
        heights, units = self._heights[chosen], self._log_units[chosen]
        # Not BLAS, whose rounding depends on the number of rows.
        before = np.einsum("pj,ij->pi", heights, _integrals())
        after = np.einsum("pj,ij->pi", heights, _integrals()[::-1, ::-1])
        below = np.logaddexp(self._before[chosen, None], units + np.log(before.clip(0)))
        above = np.logaddexp(self._after[chosen + 2, None], units + np.log(after.clip(0)))
        z = from_log_tails(below - self.log_total, above - self.log_total).clip(-_LAST_Z, _LAST_Z)

        flipped = z[:, :1] + z[:, -1:] < 0
        ends = np.column_stack([self.edges[chosen], self.edges[chosen + 1]])
        z, ends, densities = (
            np.where(flipped, rows[:, ::-1], rows) for rows in (z, ends, self.densities[chosen])
        )
        span, width = z[:, -1] - z[:, 0], ends[:, 1] - ends[:, 0]
        t = (z.T - z[:, 0]) / span
        shape = _interpolate(t)
        slopes = np.zeros_like(t)
        for power in range(_DEGREE, 0, -1):
            slopes = slopes * t + power * shape[power]
        log_ratio = (densities + z * z / 2).T + LOG_ROOT_TWO_PI - self.log_total
        errors = np.abs(slopes * np.exp(log_ratio + np.log(width / span)) - 1).max(axis=0)
        errors = np.fmin(errors, 1)

        shape[:, errors > _NOISE] = np.eye(_DEGREE + 1)[:, 1:2]
        coefficients = shape * width
        coefficients[0] = ends[:, 0]
        depth = np.abs(z[:, 0])
        rounding = np.spacing(1 + depth) / np.abs(span)
        rounding += np.spacing(np.abs(ends).max(axis=1)) / np.abs(width)
        # The tails, where densities lose digits, are allowed up to 1e-5.
        return z, coefficients, errors, _TOLERANCE * np.exp(depth / 4) + _MAGNIFICATION * rounding

    def table(self) -> Table:
        z, coefficients = self.fit(np.arange(len(self.densities)))[:2]
        origins, spans = z[:, 0], z[:, -1] - z[:, 0]
        starts, stops = np.sort(z[:, [0, -1]], axis=1).T
        # A symmetric density's median is exactly zero, whatever the rounding of the sums.
        at_zero = (coefficients[0] == 0) & (np.abs(origins) < _TOLERANCE / 1000)
        if at_zero.any():
            near = np.abs(starts) < _TOLERANCE / 1000
            origins, starts = np.where(at_zero, 0, origins), np.where(near, 0, starts)
        kept = np.abs(spans) > 4 * np.spacing(1 + np.abs(origins))
        breaks = np.maximum.accumulate(np.append(starts[kept], stops[kept][-1:]))
        return Table(
            breaks,
            origins[kept],
            spans[kept],
            np.ascontiguousarray(coefficients[:, kept]),
            self.lower,
            self.upper,
            self.log_total,
        )


def _nodes(starts: Array, stops: Array) -> Array:
    return np.minimum(starts[:, None] + (stops - starts)[:, None] * _NODES, stops[:, None])


@cache
def _integrals() -> Array:
    """Row i integrates a function from 0 to node i, given its values at the nodes."""
    x = 2 * _NODES - 1
    series = chebyshev.chebint(np.linalg.inv(chebyshev.chebvander(x, _DEGREE)), lbnd=-1)
    weights = chebyshev.chebval(x, series).T / 2
    weights[0] = 0
    return weights


def _interpolate(t: Array) -> Array:
    """Coefficients, lowest first, of the polynomials that take each column of t to the nodes.

    By Björck & Pereyra's algorithm: divided differences, then Newton's form multiplied out.
    """
    result = np.tile(_NODES[:, None], t.shape[1])
    for order in range(1, _DEGREE + 1):
        result[order:] = (result[order:] - result[order - 1 : -1]) / (t[order:] - t[:-order])
    for order in range(_DEGREE - 1, -1, -1):
        result[order:-1] -= t[order] * result[order + 1 :]
    return result
