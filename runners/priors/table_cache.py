"""Tables that have passed their check, kept because models are built again and again."""

import threading
import warnings
from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from runners.arrays import Array
from runners.priors.limits import NORMALISATION
from runners.priors.table import Table, tabulate
from runners.priors.variables import Variable

# A table whose total is this close to 1 has missed nothing.
_COMPLETE = 1e-8
# A table takes up to 200 kB.
_MOST_TABLES = 128

_tables: dict[Hashable, tuple[Table | None, Array, Array]] = {}
_lock = threading.RLock()


def table_of(variable: Variable) -> Table | None:
    """The quantiles of a variable that does not vary; None if its density does not give them."""
    low, high = map(float, variable.support)
    if not low < high:
        return None
    key: tuple[Hashable, ...] = (variable.key, low, high)
    if not variable.stateless:  # Two values keep most variables of one class apart.
        key += (
            _log_density(variable, np.array([0.3, 0.7]) + np.nan_to_num(low, neginf=0)).tobytes(),
        )
    with _lock:
        entry = _tables.pop(key, None)
        # A user's density can change under the same name, so it is compared on every piece.
        if entry is None or not (
            variable.stateless
            or (entry[0] and np.array_equal(_log_density(variable, entry[1]), entry[2]))
        ):
            table = _build(variable, low, high)
            points = table(table.origins + table.spans / 2) if table else np.empty(0)
            entry = table, points, points if variable.stateless else _log_density(variable, points)
        _tables[key] = entry
        if len(_tables) > _MOST_TABLES:
            del _tables[next(iter(_tables))]
    return entry[0]


def _build(variable: Variable, low: float, high: float) -> Table | None:
    def attempt(landmarks: Array) -> Table | None:
        # Whatever is wrong with the variable, its own quantile function will say.
        with suppress(Exception):
            return tabulate(lambda x: _log_density(variable, x), low, high, landmarks)
        return None

    # The density is asked for values far beyond those that its author had in mind.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        tables = [attempt(variable.landmarks)]
        if not (tables[0] and abs(tables[0].log_total) < _COMPLETE):
            with suppress(Exception):  # Its quantiles may be slow, but they find narrow peaks.
                quantiles = variable.call("ppf", np.r_[1e-4, np.linspace(0.01, 0.99, 14), 1 - 1e-4])
                tables.append(attempt(np.concatenate([variable.landmarks, quantiles])))
    sound = [table for table in tables if table and abs(table.log_total) < NORMALISATION]
    return min(sound, key=lambda table: abs(table.log_total), default=None)


def _log_density(variable: Variable, x: Array) -> Array:
    """−inf where the density fails. Such places are isolated, or far out."""
    try:
        values = np.array(variable.call("logpdf", x.flatten()), dtype=float).reshape(x.shape)
    except ArithmeticError:
        if x.size == 1:
            return np.full(x.shape, -np.inf)
        halves = np.array_split(x.ravel(), 2)
        return np.concatenate([_log_density(variable, half) for half in halves]).reshape(x.shape)
    return np.where(np.isfinite(values), values, -np.inf)
