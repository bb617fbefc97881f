"""Sky positions in a user's catalogue: J2000 names, or RA and dec."""

import re

import numpy as np
from pandas import DataFrame

from runners import ModelError
from runners.arrays import Array
from runners.problems.quasar.sky import parse_j2000
from tracker.datasets import columns
from tracker.errors import TrackerError, unknown

_DEGREES_IN = {"deg": 1.0, "hours": 15.0}
_SEXAGESIMAL = re.compile(r"\d[:hd°\s]\s*\d")


def from_names(table: DataFrame, column: str) -> tuple[Array, Array]:
    positions = np.array([_position(name) for name in columns.texts(table, column)])
    columns.require(
        table,
        column,
        np.isfinite(positions[:, 0]),
        "is not a J2000 name: write Jhhmmss±ddmmss, or give columns ra and dec",
    )
    return positions[:, 0], positions[:, 1]


def from_coordinates(table: DataFrame, ra_unit: str | None) -> tuple[Array, Array]:
    """RA and dec in degrees. A sexagesimal RA is in hours, and a decimal one in degrees."""
    if ra_unit is not None and str(ra_unit) not in _DEGREES_IN:
        raise unknown("ra_unit", str(ra_unit), _DEGREES_IN)
    if _is_sexagesimal(table, "ra"):
        ra = _sexagesimal(table, "ra", "deg" if ra_unit == "deg" else "hourangle")
    else:
        ra = columns.numbers(table, "ra") * _DEGREES_IN[ra_unit or "deg"]
        if ra_unit is None and ra.max() <= 24:
            raise TrackerError(
                f"{table.attrs['file']}: no RA is above 24, so they may be hours or degrees. "
                'Add ra_unit = "hours" or ra_unit = "deg" to [dataset].'
            )
    columns.require(table, "ra", (ra >= 0) & (ra <= 360), "is not between 0 and 360° (24 h)")
    sexagesimal = _is_sexagesimal(table, "dec")
    dec = _sexagesimal(table, "dec", "deg") if sexagesimal else columns.numbers(table, "dec")
    columns.require(table, "dec", np.abs(dec) <= 90, "is not between −90° and 90°")
    return ra, dec


def _position(name: str) -> tuple[float, float]:
    try:
        return parse_j2000(name)
    except ModelError:
        return np.nan, np.nan


def _is_sexagesimal(table: DataFrame, column: str) -> bool:
    return bool(_SEXAGESIMAL.search(columns.texts(table, column)[0]))


def _sexagesimal(table: DataFrame, column: str, unit: str) -> Array:
    from astropy.coordinates import Angle

    def degrees(text: str) -> float:
        try:
            return Angle(text, unit=unit).degree if _SEXAGESIMAL.search(text) else np.nan
        except ValueError:
            return np.nan

    angles = np.array([degrees(text) for text in columns.texts(table, column)])
    example = "12:30:49.4" if unit == "hourangle" else "-00:23:28"
    problem = f"is not an angle such as {example}: write the whole column in that form"
    columns.require(table, column, np.isfinite(angles), problem)
    return angles
