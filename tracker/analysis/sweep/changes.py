"""Where along a sweep the verdict changes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pandas import DataFrame

from tracker.analysis.sweep.ranges import is_number
from tracker.queries.scales import Scale

Row = dict[str, Any]


def verdict_changes(table: DataFrame, names: Sequence[str], scale: Scale) -> list[Row]:
    """Each pair of neighbouring reliable points whose verdicts differ, along each name.

    `near` is where ln B = 0 by interpolation, if the favoured model changes. `certain` is false
    where the errors could hide the change.
    """
    changes = []
    for name in names:
        lines = defaultdict(list)
        for row in table[table["reliable"]].to_dict("records"):
            lines[tuple((other, row[other]) for other in names if other != name)].append(row)
        for at, rows in lines.items():
            if all(is_number(row[name]) for row in rows):
                rows.sort(key=lambda row: row[name])
            changes += [
                {"name": name, "at": dict(at), **_change(name, low, high, scale)}
                for low, high in pairwise(rows)
                if verdict_at(low) != verdict_at(high)
            ]
    return changes


def _change(name: str, low: Row, high: Row, scale: Scale) -> Row:
    first, second = low["log_bayes_factor"], high["log_bayes_factor"]
    flips = low["favours"] != high["favours"]
    edges = [0.0] if flips else [e for e in scale.edges if (first - e) * (second - e) <= 0]
    near = None
    if flips and is_number(start := low[name]) and is_number(stop := high[name]):
        share = first / (first - second)
        if start > 0:  # Scales, the usual case, act through their logarithm.
            near = start * math.exp(share * math.log(stop / start))
        else:
            near = start + share * (stop - start)
    return {
        "between": [low[name], high[name]],
        "from": verdict_at(low),
        "to": verdict_at(high),
        "flips": flips,
        "near": near,
        "certain": any(
            abs(first - edge) >= 2 * low["error"] and abs(second - edge) >= 2 * high["error"]
            for edge in edges
        ),
    }


def verdict_at(row: Row) -> str:
    return f"{row['favours']} ({row['label']})"
