"""From rows of cells, as in a text file or a spreadsheet, to named columns."""

import logging
import re
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from tracker.datasets.cells import MISSING, looks_numeric
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError

log = logging.getLogger(__name__)

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
_SEPARATOR_MEND = (
    "Text that holds the separator needs quotes. If the rows are split wrongly, set `separator`, "
    'or decimal = "," for numbers such as 1,5.'
)


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, but for empty ones at the end."""
        return max((index + 1 for index, cell in enumerate(self.cells) if cell), default=0)

    @property
    def numeric(self) -> set[int]:
        return {index for index, cell in enumerate(self.cells) if looks_numeric(cell)}


def split_header(rows: list[Row], layout: Layout, path: Path) -> tuple[list[str], list[Row]]:
    """The columns' names, and the data rows, each with a cell for every name."""
    plain, comments = [], []
    for row in rows:
        if row.number in layout.skip or not any(row.cells):
            continue
        first = row.cells[0]
        if layout.comment and first.startswith(layout.comment) and first not in _SPREADSHEET_ERRORS:
            comments.append(Row(row.number, [first.lstrip(layout.comment).strip(), *row.cells[1:]]))
        else:
            plain.append(row)
    if not plain:
        raise TrackerError(f"{path} has no rows of data.")

    if layout.header:
        header = next((row for row in plain + comments if row.number == layout.header), None)
        if header is None:
            raise TrackerError(f"{path}: header = {layout.header}, but that row is empty.")
    else:
        header = Row(0, layout.names) if layout.names else _find_header(plain, comments, path)
    names = layout.names or header.cells[: header.width]
    data = [row for row in plain if row.number > header.number]
    for row in data:
        if layout.ragged:
            row.cells.extend([""] * (len(names) - len(row.cells)))
        if len(row.cells) != len(names) and not row.width <= len(names) <= len(row.cells):
            raise TrackerError(
                f"{path}, row {row.number} has {row.width} cells, but there are {len(names)} "
                f"columns ({', '.join(names):.200}). Mend the row, or leave it out with "
                f"skip = [{row.number}] under [dataset]. {_SEPARATOR_MEND}"
            )
    _refuse_totals(data, path)
    hidden = [row for row in comments if row.number > header.number and row.numeric]
    if hidden := [row for row in hidden if row.width == len(names)]:
        log.warning(
            f"{path}: {len(hidden)} row(s) that start with {layout.comment} were left out as "
            f'comments, from row {hidden[0].number}. If they are data, set comment = "".'
        )
    return names, data


def _find_header(plain: list[Row], comments: list[Row], path: Path) -> Row:
    """The last row of names above the data. Whatever stands above it is a title."""
    last = plain[-25:][::-1]  # A tie goes to the later row, which is the less likely to be a title.
    patterns = [frozenset(row.numeric) for row in last if row.numeric]
    if not patterns:  # With no numbers, nothing tells names from values.
        return next(row for row in plain if row.width >= mode(row.width for row in last))
    numeric = set(mode(patterns))
    sample = [row for row in last if row.numeric >= numeric]
    narrowest, widest = mode(row.width for row in sample), mode(len(row.cells) for row in sample)
    start = next(row.number for row in plain if row.numeric >= numeric)

    for rows in (plain, comments):
        above = [row for row in rows if row.number < start and narrowest <= row.width <= widest]
        found = [row for row in above if len(row.cells) > max(numeric) and _are_names(row, numeric)]
        if len(found) > 1 and rows is plain:
            log.warning(
                f"{path}: row {found[-1].number} was taken as the header, and row "
                f"{found[0].number} as a title. Set `header` under [dataset] to say which it is."
            )
        if found:
            return found[-1]
    raise TrackerError(
        f"{path}: the data from row {start} have {narrowest} columns, but no row above names that "
        "many. Under [dataset], give the header's row as header = 1, or the names as "
        f'names = ["x", "y"]. {_SEPARATOR_MEND}'
    )


def _are_names(row: Row, numeric: set[int]) -> bool:
    """Whether the row can name the `numeric` columns. The first may be an unnamed index."""
    names = [row.cells[index] for index in numeric if index or row.cells[0]]
    if row.numeric or any(name.casefold() in MISSING or name[0] in "([" for name in names):
        return False
    return any(letter.isalpha() for cell in row.cells for letter in cell)


def _refuse_totals(data: list[Row], path: Path) -> None:
    for index, cell in enumerate(data[-1].cells if len(data) > 2 else ()):
        is_total = re.fullmatch(r"((grand )?totals?|sum|mean|average):?", cell, re.IGNORECASE)
        if is_total and not any(row.cells[index : index + 1] == [cell] for row in data[:-1]):
            raise TrackerError(
                f"{path}, row {data[-1].number} ('{cell}') seems to sum up the rows above. Leave "
                f"it out with skip = [{data[-1].number}] under [dataset]; if it is data, rename it."
            )
