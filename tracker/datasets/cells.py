"""From the text of cells to typed columns."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tracker.datasets.layout import Layout

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "—", "–", "?"])

# Stricter than float(), which would read the time stamp 19470214_164800 as a number.
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)", re.I | re.ASCII)
_INTEGER = re.compile(r"(?!-0+$)[+-]?\d{1,18}")  # A declination of -00 must stay a float.
_SPELLING = str.maketrans({"−": "-", "d": "e", "D": "e"})  # typeset minus, Fortran exponent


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
    """Whether the cell is a number in any convention of decimal marks and grouping."""
    return re.fullmatch(r"[+−-]?[.,]?\d[\d.,'\s]*([eEdD][+−-]?\d+)?", cell) is not None


def typed(cells: Sequence[str], layout: Layout) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """Numbers if every cell is a number or missing, truth values likewise, else text."""
    numbers = []
    for cell in cells:
        number = as_number(cell, layout)
        if number is None and cell.casefold() not in MISSING:
            if all(cell.casefold() in ("true", "false") for cell in cells):
                return np.array([cell.casefold() == "true" for cell in cells])
            return as_text(cells)
        numbers.append(number or "nan")
    whole = all(map(_INTEGER.fullmatch, numbers))
    return np.array(list(map(int if whole else float, numbers)))


def as_text(cells: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    return pd.Series([cell or None for cell in cells], dtype="str").array
