"""From rows of cells, as in a text file or a spreadsheet, to named columns of text."""

import logging
import re
from collections.abc import Set
from itertools import pairwise
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import pandas as pd

from tracker.datasets.cells import MISSING, looks_numeric
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError

log = logging.getLogger(__name__)

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_SEPARATOR_MEND = (
    "Text that holds the separator needs quotes. If the rows are split wrongly, set `separator`, "
    'or decimal = "," for numbers such as 1,5.'
)


class Row(NamedTuple):
    number: int
    cells: list[str]
    commented: bool = False

    def __str__(self) -> str:
        return f"{self.number} ({', '.join(self.cells):.80})"

    @property
    def width(self) -> int:
        """The number of cells, but for empty ones at the end."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)

    @property
    def numeric(self) -> set[int]:
        return {index for index, cell in enumerate(self.cells) if looks_numeric(cell)}

    def can_name(self, columns: Set[int]) -> bool:
        """Whether it has words for these columns, and not just gap marks or units in brackets."""
        names = [cell for index, cell in enumerate(self.cells) if index in columns]
        words = (name for name in names if name.casefold() not in MISSING and name[0] not in "([")
        return any(map(str.isalpha, "".join(words))) and not self.numeric


def to_frame(rows: list[Row], layout: Layout, path: Path) -> pd.DataFrame:
    """Its index is the rows' numbers."""
    rows = [
        _marked(r, layout.comment) for r in rows if any(r.cells) and r.number not in layout.skip
    ]
    header = next((row for row in rows if row.number == layout.header), Row(0, []))
    if layout.header and not header.cells:
        raise TrackerError(f"{path}: header = {layout.header}, but that row is empty.")
    if not (layout.header or layout.names):
        header = _find_header(rows, layout, path)
    names = layout.names or header.cells[: header.width]
    below = [row for row in rows if row.number > header.number]
    _refuse_second_table(header, below, path)
    data = [row for row in below if not row.commented]
    for row in data:
        if layout.ragged:
            row.cells.extend([""] * (len(names) - len(row.cells)))
        if len(row.cells) != len(names) and not row.width <= len(names) <= len(row.cells):
            raise TrackerError(
                f"{path}, row {row.number} has {row.width} cells, but there are {len(names)} "
                f"columns ({', '.join(names):.200}). Mend the row, or leave it out with "
                f"skip = [{row.number}] under [dataset]. {_SEPARATOR_MEND}"
            )
    for index, cell in enumerate(data[-1].cells[: len(names)] if len(data) > 2 else ()):
        if _TOTAL.fullmatch(cell) and not any(row.cells[index] == cell for row in data[:-1]):
            raise TrackerError(
                f"{path}, row {data[-1].number} ('{cell}') seems to sum up the rows above. Leave "
                f"it out with skip = [{data[-1].number}] under [dataset]; if it is data, rename it."
            )
    hidden = [row for row in below if row.commented and row.numeric and row.width == len(names)]
    if hidden:
        log.warning(
            f"{path}: {len(hidden)} row(s) that start with {layout.comment} were left out as "
            f'comments, from row {hidden[0].number}. If they are data, set comment = "".'
        )
    kept = [i for i, name in enumerate(names) if name or any(row.cells[i] for row in data)]
    values = [[row.cells[i] for i in kept] for row in data]
    names = [names[i] or f"column {i + 1}" for i in kept]
    return pd.DataFrame(values, [row.number for row in data], names, dtype=object)


def _marked(row: Row, mark: str) -> Row:
    first = row.cells[0]
    if mark and first.startswith(mark) and first not in _SPREADSHEET_ERRORS:
        return Row(row.number, [first.lstrip(mark).strip(), *row.cells[1:]], commented=True)
    return row


def _find_header(rows: list[Row], layout: Layout, path: Path) -> Row:
    """The only row above the data that can name them. A comment serves if no other does."""
    plain = [row for row in rows if not row.commented]
    last = plain[-25:][::-1]  # A tie goes to the later row, which is the less likely to be a title.
    if not any(row.numeric for row in last):  # With no numbers, nothing tells names from values.
        return next((r for r in plain if r.width >= mode(r.width for r in last)), Row(0, []))
    numeric = mode(frozenset(row.numeric) for row in last if row.numeric)
    sample = [row for row in last if row.numeric >= numeric]
    width, widest = mode(row.width for row in sample), mode(len(row.cells) for row in sample)
    start = next(row.number for row in plain if row.numeric >= numeric)
    above = [row for row in rows if row.number < start]
    fit = [row for row in above if width <= row.width and (row.width <= widest or layout.ragged)]
    found = [row for row in fit if row.can_name(numeric)]
    found = [row for row in found if not row.commented] or found
    if len(found) > 1:
        raise TrackerError(
            f"{path}: rows {found[-2]} and {found[-1]} could each be the header. Under [dataset], "
            f"set header = {found[-2].number} or {found[-1].number}, and list a row of units below "
            "it in `skip`."
        )
    # Between spaces, a comment that other words follow may be a sentence of the right length.
    if found and found[0].commented and layout.separator == " ":
        found = [] if any(row.can_name({0, 1}) for row in above if row > found[0]) else found
    if not found:
        likely = fit[:1] if above else plain[:1]
        maybe = f"header = {likely[0].number} if that row does, or " if likely else ""
        raise TrackerError(
            f"{path}: the data from row {start} have {width} columns, but no row clearly names "
            f"them. Under [dataset], set {maybe}"
            f"names = {[f'c{i + 1}' for i in range(width)]!s:.200}. {_SEPARATOR_MEND}"
        )
    for names, values in pairwise(row for row in plain if row < found[0]):
        if values.numeric and names.width == values.width:
            raise _two_tables(names, found[0], path)
    return found[0]


def _refuse_second_table(header: Row, below: list[Row], path: Path) -> None:
    """It starts with names: after a break, or with one of the first table's."""
    begun = False
    for before, row, after in zip(below, below[1:], below[2:], strict=False):
        begun = begun or (not before.commented and bool(before.numeric))
        apart = row.number > before.number + 1 or before.commented or row.cells[0] in header.cells
        renames = header.commented and row.width == header.width and row.cells != header.cells
        may_start = begun and apart and (renames or not row.commented) and not after.commented
        if may_start and row.can_name(after.numeric):
            raise _two_tables(header if header.number else below[0], row, path)


def _two_tables(first: Row, second: Row, path: Path) -> TrackerError:
    return TrackerError(
        f"{path} seems to hold two tables, from rows {first} and {second}. Give each its own file; "
        f"or under [dataset] read the second with header = {second.number}, or list stray rows in "
        "`skip`."
    )
