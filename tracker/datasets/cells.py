"""From the text of cells to typed columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from tracker.datasets.layout import Layout

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "—", "–", "?"])

# Stricter than float(), which would read the time stamp 19470214_164800 as a number.
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)", re.I | re.ASCII)
_INTEGER = re.compile(r"(?!-0+$)[+-]?\d{1,99}")  # A declination of -00 must stay a float.
_SPELLING = str.maketrans({"−": "-", "d": "e", "D": "e"})  # typeset minus, Fortran exponent

Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen: no-break spaces and split accents."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def as_number(cell: str, layout: Layout) -> str | None:
    """The cell as Python spells that number; None if it is not one."""
    if layout.thousands and layout.thousands in cell:
        mark = re.escape(layout.thousands)
        if not re.match(rf"[+−-]?[1-9]\d{{0,2}}({mark}\d{{3}})+(?![\d{mark}])", cell):
            return None
        cell = cell.replace(layout.thousands, "")
    if layout.decimal == ",":
        if "." in cell:
            return None
        cell = cell.replace(",", ".")
    if _NUMBER.fullmatch(cell):
        return cell
    respelled = cell.translate(_SPELLING)
    return respelled if _NUMBER.fullmatch(respelled) and re.search("[−.]", cell) else None


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number in any convention of decimal marks. 31.01.2020 is a date."""
    return (
        re.fullmatch(r"(?!\d+\.\d\d?\.\d)[+−-]?[.,]?\d[\d.,'\s]*([eEdD][+−-]?\d+)?", cell)
        is not None
    )


def typed(cells: Sequence[str], layout: Layout) -> Values:
    """Numbers if every cell is a number or missing, truth values likewise, else text."""
    numbers = []
    for cell in cells:
        number = as_number(cell, layout)
        if number is None and cell.casefold() not in MISSING:
            if all(cell.casefold() in ("true", "false") for cell in cells):
                return np.array([cell.casefold() == "true" for cell in cells])
            return as_text(cells)
        numbers.append(number or "nan")
    if all(number == "nan" or _INTEGER.fullmatch(number) for number in numbers):
        return _whole([None if number == "nan" else int(number) for number in numbers])
    return np.array(list(map(float, numbers)))


def widened(column: pd.Series) -> Values:
    """A typed column in 64 bits, in which a model's sums neither overflow nor round."""
    values = column.to_numpy(dtype=object, na_value=None, copy=True)
    match pd.api.types.infer_dtype(values):
        case "string" | "bytes":
            texts = (v.decode() if isinstance(v, bytes) else v or "" for v in values)
            return as_text(tidy(text).strip() for text in texts)
        case "integer":
            return _whole(values.tolist())
        case "floating" if str(column.dtype).lower() in ("float16", "float32"):
            # The 0.1 that its author wrote and a text file holds, not 0.10000000149.
            return values.astype(str(column.dtype).lower()).astype(str).astype(float)
        case "floating" | "decimal" | "empty":
            return values.astype(float)
        case "boolean" if not column.hasnans:
            return values.astype(bool)
    return column.array


def as_text(cells: Iterable[str]) -> Values:
    return pd.Series([cell or None for cell in cells], dtype="str").array


def _whole(values: list[int | None]) -> Values:
    """Integers become floats only where a gap needs NaN, or 64 bits are too few, and none merge."""
    present = {value for value in values if value is not None}
    low, high = min(present, default=0), max(present, default=0)
    kind = (
        "Int64" if -(2**63) <= low <= high < 2**63 else "UInt64" if 0 <= low <= high < 2**64 else ""
    )
    if kind and None not in values:
        return np.array(values, dtype=kind.lower())
    if kind and max(high, -low) >= 10**15:
        return pd.array(values, dtype=kind)
    if len({f"{value:.15g}" for value in present}) < len(present):
        return as_text("" if value is None else str(value) for value in values)
    return np.array(values, dtype=float)
