"""The values that a sweep gives its hyperparameters, and the grid that they make."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from tracker.errors import TrackerError
from tracker.limits import SWEEP_POINTS, require_within

Value = float | int | bool | str
Point = dict[str, Value]

_FORMS = "a list (0.1,0.5,2), a linear range (0:2:21) or a logarithmic one (0.01:10:20:log)"


def parse_values(text: str) -> list[Value]:
    """Commas part single values and ranges, `START:STOP:COUNT[:log]`, which include both ends."""
    values: list[Value] = []
    for item in (item.strip() for item in text.split(",")):
        if not item or ".." in item:
            raise TrackerError(f"Cannot read the values '{text}'. Write {_FORMS}.")
        values += _range(item) if ":" in item else [_value(item)]
        _require_few(len(values))
    return values


def read_axes(vary: Mapping[str, str | Iterable[Any]]) -> dict[str, list[Value]]:
    """Each name's distinct values, in the order given."""
    if not 1 <= len(vary) <= 2:
        raise TrackerError(
            f"A sweep varies one hyperparameter, or two for a grid, not {len(vary)}. "
            "Use --set to hold others at a value."
        )
    axes = {name: _axis(name, given) for name, given in vary.items()}
    _require_few(math.prod(map(len, axes.values())))
    return axes


def grid(axes: Mapping[str, list[Value]]) -> list[Point]:
    """Every combination; the last name varies fastest."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def describe(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{k}={v:.6g}" if is_number(v) else f"{k}={v}" for k, v in point.items())


def _axis(name: str, given: str | Iterable[Any]) -> list[Value]:
    if not isinstance(given, Iterable):
        raise TrackerError(f"Give {name} a list of values, or text: {_FORMS}.")
    values = parse_values(given) if isinstance(given, str) else list(given)
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    for value in values:
        if not isinstance(value, Value) or (isinstance(value, float) and not math.isfinite(value)):
            raise TrackerError(f"{name} must take finite numbers or words, not {value!r}.")
    if not values:
        raise TrackerError(f"{name} has no values. Write {_FORMS}.")
    return list(dict.fromkeys(values))


def _value(item: str) -> Value:
    """Whole numbers stay whole, as a model may count with them."""
    item = item.replace("−", "-")
    for kind in (int, float) if len(item) < 19 else (float,):
        try:
            return kind(item)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(item, item)


def _range(item: str) -> list[Value]:
    parts: list[Any] = [_value(part.strip()) for part in item.split(":")]
    spacing = parts.pop() if len(parts) == 4 else "lin"
    numeric = all(is_number(part) and math.isfinite(part) for part in parts)
    if len(parts) != 3 or not numeric or spacing not in ("lin", "log"):
        raise TrackerError(f"Cannot read the range '{item}'. Write {_FORMS}.")
    start, stop, count = parts
    if not isinstance(count, int) or count < 2 or start == stop:
        raise TrackerError(
            f"The range '{item}' needs two different ends and then how many values to take, "
            "2 or more: START:STOP:COUNT. The third number is not a step."
        )
    _require_few(count)
    if spacing == "log" and (0 in (start, stop) or (start < 0) != (stop < 0)):
        raise TrackerError(f"The logarithmic range '{item}' cannot reach or cross 0.")
    share = np.linspace(0, 1, count)[1:-1]
    if spacing == "log":
        inner = np.geomspace(float(start), float(stop), count)[1:-1]
    else:
        inner = start * (1 - share) + stop * share
        inner[abs(inner) < 1e-14 * max(abs(start), abs(stop))] = 0
    # Rounding makes 0.1:0.5:5 give 0.3 as one would type it, so that a run there is found again.
    values = [start, *(float(f"{value:.12g}") for value in inner), stop]
    whole = isinstance(start, int) and isinstance(stop, int) and not any(v % 1 for v in values)
    return [int(value) if whole else float(value) for value in values]


def _require_few(points: int) -> None:
    require_within(points, SWEEP_POINTS, "The sweep", "points", "Use a coarser grid.")
