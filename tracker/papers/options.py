"""Checked values of a dataset's, figure's or diagnostic's options."""

from collections.abc import Collection

from tracker.errors import TrackerError, unknown
from tracker.problem import Options


def whole_number(options: Options, name: str, default: int, low: int, high: int) -> int:
    value = options.get(name, default)
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise TrackerError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return value


def choice(options: Options, name: str, default: str, valid: Collection[str]) -> str:
    value = str(options.get(name, default))
    if value not in valid:
        raise unknown(name, value, valid)
    return value
