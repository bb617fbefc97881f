"""Quantiles of a continuous variable that has no table, as when its shape differs by draw."""

import warnings
from contextlib import suppress

import numpy as np
from scipy.special import expit, log_ndtr, ndtr, ndtri_exp

from runners.arrays import Array, log_sum_exp
from runners.priors.limits import HUGE, LOG_ROOT_TWO_PI, REACH
from runners.priors.variables import BLOCK, Variable

# Out to this z, a quantile function keeps nine digits even if it works with 1 − q.
_BULK = 5.0
# The error in ln of the tail probability at which a quantile is taken as it is.
_TOLERANCE = 1e-8
# Enough to bisect down to the spacing of floats, should Newton's steps all fail.
_MOST_STEPS = 70
# Nodes and ln weights of the double exponential rule (Takahasi & Mori 1974) on the real line.
_STEP = 1 / 16
_ABSCISSAE = np.arange(-4, 4 + _STEP, _STEP)
_NODES = np.pi / 2 * np.sinh(_ABSCISSAE)[:, None]
_LOG_WEIGHTS = np.log(np.pi / 2 * _STEP * np.cosh(_ABSCISSAE))[:, None]


def quantile(variable: Variable, z: Array) -> Array:
    """The variable's own quantiles where they are quick and right; elsewhere, solved for."""
    z = z.clip(-REACH, REACH)
    low, high = (np.broadcast_to(end, z.shape) for end in variable.support)
    rows, far = np.flatnonzero(low < high), np.abs(z) > _BULK
    values = np.full(len(z), np.nan)

    def solve(z: Array, rows: Array, start: Array | None, by_formula: bool) -> None:
        size = BLOCK // len(_NODES)
        for part in (slice(i, i + size) for i in range(0, len(rows), size)):
            chosen, begin = rows[part], None if start is None else start[part]
            problem = _Problem(variable, chosen, low[chosen], high[chosen], by_formula)
            values[chosen] = problem.solve(z[chosen], begin)

    def own_quantiles(z: Array, rows: Array) -> Array:
        return _by_side(variable, ("ppf", "isf"), ndtr(-np.abs(z[rows])), z, rows)

    inner, quick = z.clip(-_BULK, _BULK), variable.has_formula("ppf")
    if quick:
        values[rows] = own_quantiles(inner, rows)
    else:
        solve(inner, rows, None, variable.has_formula("cdf"))
    rows = rows[far[rows]]
    if len(rows) and quick and variable.has_formula("cdf"):
        # Far out, some of SciPy's quantile functions raise or warn. They are checked anyway.
        with suppress(OverflowError), warnings.catch_warnings(action="ignore"):
            proposed = own_quantiles(z, rows)
            tail = _by_side(variable, ("cdf", "sf"), proposed, z, rows)
            right = np.abs(np.log(tail) - log_ndtr(-np.abs(z[rows]))) < _TOLERANCE
            values[rows[right]], rows = proposed[right], rows[~right]
    solve(z, rows, values[rows], by_formula=False)
    return values


def _by_side(
    variable: Variable, methods: tuple[str, str], x: Array, z: Array, rows: Array
) -> Array:
    """Each half goes through its own tail's function, which keeps its precision there."""
    values, lower = np.empty(len(rows)), z[rows] < 0
    for half, method in zip((lower, ~lower), methods, strict=True):
        if half.any():
            values[half] = variable.call(method, x[half], rows[half])
    return values


class _Problem:
    """Newton's method within a bracket, in a coordinate u that spreads the support over a line."""

    def __init__(
        self, variable: Variable, rows: Array, low: Array, high: Array, by_formula: bool
    ) -> None:
        self._variable, self._rows, self._by_formula = variable, rows, by_formula
        self._low, self._high = low, high

    def solve(self, z: Array, start: Array | None) -> Array:
        """`start`, if known, is the quantile at the end of the bulk on the side of z."""
        u, length = np.zeros(len(z)), np.ones(len(z))
        least, most = np.full(len(z), -np.log(HUGE)), np.full(len(z), np.log(HUGE))
        if start is not None:
            u = self._coordinate(start).clip(least, most)
            least, most = np.where(z > 0, u, least), np.where(z > 0, most, u)
            length = ndtr(-_BULK) / np.exp(self._variable.call("logpdf", start, self._rows))
        first = self._value(u, np.arange(len(z)))[0]
        active = np.flatnonzero(np.isfinite(u))
        for _ in range(_MOST_STEPS):
            if not len(active):
                break
            here, wanted, rows = u[active], z[active], self._rows[active]
            y, stretch = self._value(here, active)
            scale = length[active] + np.abs(y - first[active])
            log_tail = np.fmax(self._log_tail(y, wanted < 0, scale, active), -np.inf).clip(max=0)
            found = np.where(wanted < 0, 1, -1) * ndtri_exp(log_tail)
            log_slope = self._variable.call("logpdf", y, rows) + found**2 / 2 + LOG_ROOT_TWO_PI
            # asinh z is nearly linear in u, in light tails and in heavy ones.
            miss = np.arcsinh(found) - np.arcsinh(wanted)
            newton = here - miss * np.hypot(1, found) / np.exp(log_slope + np.log(stretch))
            below = least[active] = np.where(miss < 0, here, least[active])
            above = most[active] = np.where(miss < 0, most[active], here)
            halfway = np.sinh((np.arcsinh(below) + np.arcsinh(above)) / 2)
            done = np.abs(miss) < _TOLERANCE
            inside = (newton > below) & (newton < above)
            u[active] = np.where(inside, newton, np.where(done, here, halfway))
            active = active[~done & (self._value(u[active], active)[0] != y)]
        values = self._value(u, np.arange(len(z)))[0]
        return values if start is None else np.where((values < start) == (z < 0), values, start)

    def _value(self, u: Array, chosen: Array) -> tuple[Array, Array]:
        """The value at u, and its derivative."""
        low, high = self._low[chosen], self._high[chosen]
        kind = np.isfinite(low) + 2 * np.isfinite(high)
        near = (high - low) * expit(-np.abs(u))
        between = np.where(u < 0, low + near, high - near)
        return (
            np.choose(kind, [np.sinh(u), low + np.exp(u), high - np.exp(-u), between]),
            np.choose(kind, [np.cosh(u), np.exp(u), np.exp(-u), near * expit(np.abs(u))]),
        )

    def _coordinate(self, y: Array) -> Array:
        from_low, from_high = np.log(y - self._low), -np.log(self._high - y)
        kind = np.isfinite(self._low) + 2 * np.isfinite(self._high)
        return np.choose(kind, [np.arcsinh(y), from_low, from_high, from_low + from_high])

    def _log_tail(self, y: Array, lower: Array, scale: Array, chosen: Array) -> Array:
        rows = self._rows[chosen]
        if self._by_formula:
            below = self._variable.call("cdf", y, rows).clip(0, 1)
            return np.log(np.where(lower, below, 1 - below))
        bound = np.where(lower, self._low[chosen], self._high[chosen])
        bounded, gap = np.isfinite(bound), y - bound
        outwards = np.where(lower, -scale, scale) * np.exp(_NODES)
        points = np.where(bounded, bound + gap * expit(_NODES), y + outwards)
        stretch = np.where(bounded, gap * expit(_NODES) * expit(-_NODES), outwards)
        terms = self._variable.call("logpdf", points, rows) + np.log(np.abs(stretch))
        return log_sum_exp(np.where(terms < np.inf, terms + _LOG_WEIGHTS, -np.inf), axis=0)
