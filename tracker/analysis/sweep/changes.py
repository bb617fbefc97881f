"""Where along a sweep the verdict changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pandas import DataFrame

from tracker.analysis.sweep.ranges import is_number
from tracker.formats.readable import cell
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
                if _verdict(low) != _verdict(high)
            ]
    return changes


def describe_changes(table: DataFrame, changes: Sequence[Row], is_grid: bool) -> list[str]:
    reliable = table[table["reliable"]].to_dict("records")
    if not reliable:
        return []
    if not changes and len({_verdict(row) for row in reliable}) == 1:
        return [f"The verdict is the same at every reliable point: {_verdict(reliable[0])}."]
    flips = [change for change in changes if change["flips"]]
    notes = []
    if len(favoured := {row["favours"] for row in reliable}) == 1:
        notes.append(f"{favoured.pop()} is favoured at every reliable point.")
    if is_grid:
        counts = DataFrame(map(_verdict, reliable))[0].value_counts()
        tally = "; ".join(f"{verdict}, {count}" for verdict, count in counts.items())
        return [*notes, *_grid_flips(flips), f"Points by verdict: {tally}."]
    for change in sorted(changes, key=lambda change: not change["flips"]):
        what = "favoured model" if change["flips"] else "verdict"
        near = "" if change["near"] is None else f", near {change['near']:.3g}"
        doubt = "" if change["certain"] else " That is within the errors."
        notes.append(
            f"The {what} changes between {_between(change)}{near}: "
            f"from {change['from']} to {change['to']}.{doubt}"
        )
    return notes


def _grid_flips(flips: Sequence[Row]) -> list[str]:
    """The span of the boundary, along the name on which the favoured model changes most often."""
    if not flips:
        return []
    ((name, _),) = Counter(change["name"] for change in flips).most_common(1)
    along = [change for change in flips if change["name"] == name]
    ends = [value for change in along for value in change["between"]]
    ends = [min(ends), max(ends)] if all(map(is_number, ends)) else list(dict.fromkeys(ends))
    (other,) = along[0]["at"]
    lines = len({change["at"][other] for change in along})
    return [
        f"The favoured model changes between {name} = {' and '.join(map(cell, ends))}, at {lines} "
        f"of the values of {other}."
    ]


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
        "from": _verdict(low),
        "to": _verdict(high),
        "flips": flips,
        "near": near,
        "certain": any(
            abs(first - edge) >= 2 * low["error"] and abs(second - edge) >= 2 * high["error"]
            for edge in edges
        ),
    }


def _between(change: Row) -> str:
    low, high = map(cell, change["between"])
    return f"{change['name']} = {low} and {high}"


def _verdict(row: Row) -> str:
    return f"{row['favours']} ({row['label']})"
