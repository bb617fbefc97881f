"""The one reader of tables, for every problem."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tracker import limits
from tracker.datasets import cells, columns, delimited, formats
from tracker.datasets.grid import Row, split_header
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError

# The columns' names, each column's cells, and each row's number.
Cells = tuple[Sequence[str], Sequence[Sequence[str]], Sequence[int]]


def read_table(path: Path | str, options: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """The table in a file: delimited text, ECSV, FITS, VOTable, Parquet or xlsx.

    `options` may hold the keys of `Layout`; others are left alone. The index holds each row's
    number in the file and `attrs["file"]` its path, for the messages of `columns`.
    """
    path, layout = Path(path), Layout.of(options or {})
    if not path.is_file():
        raise TrackerError(f"There is no file {path}. A study's paths start from its own folder.")
    megabytes = path.stat().st_size / 1e6
    limits.require_within(megabytes, limits.TABLE_MEGABYTES, str(path), "MB", "Drop some columns.")
    try:
        names, values, numbers = _read_cells(path, layout)
    except TrackerError:
        raise
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        raise TrackerError(
            f"{path} cannot be read as a {path.suffix} table: {error}. Check that it is whole, "
            "and that its ending fits its format."
        ) from error
    if not numbers:
        raise TrackerError(f"{path} has no rows of data.")

    named = _name_columns(names, values, path)
    renamed = {columns.find(named, theirs, path): ours for ours, theirs in layout.columns.items()}
    if len(renamed) < len(layout.columns):
        raise TrackerError(f"{path}: `columns` gives one of the file's columns two names.")
    replaced = {name.casefold() for name in layout.columns}
    text = {name.casefold() for name in layout.text}
    typed = {
        renamed.get(name, name): (
            cells.as_text(column)
            if text & {name.casefold(), renamed.get(name, name).casefold()}
            else cells.typed(column, layout)
        )
        for name, column in named.items()
        if name in renamed or name.casefold() not in replaced
    }
    table = pd.DataFrame(typed, index=pd.Index(numbers, name="row"))
    table.attrs.update(file=str(path), marks=layout.model_dump(include={"decimal", "thousands"}))
    return table


def _read_cells(path: Path, layout: Layout) -> Cells:
    suffix = path.suffix.lower()
    if suffix in formats.ASTROPY_FORMATS:
        return _from_frame(formats.read_astropy(path), layout)
    if suffix in (".parquet", ".pq"):
        return _from_frame(formats.read_parquet(path), layout)
    read_rows = formats.read_sheet if suffix in (".xlsx", ".xlsm") else delimited.read_rows
    return _from_rows(read_rows(path, layout), layout, path)


def _from_rows(rows: list[Row], layout: Layout, path: Path) -> Cells:
    names, data = split_header(rows, layout, path)
    values = [[row.cells[index] for row in data] for index in range(len(names))]
    return names, values, [row.number for row in data]


def _from_frame(frame: pd.DataFrame, layout: Layout) -> Cells:
    frame = frame.set_axis(range(1, len(frame) + 1)).drop(list(layout.skip), errors="ignore")
    values = [[formats.spelled(v, layout) for v in column.array] for _, column in frame.items()]
    return [str(name).strip() for name in frame.columns], values, list(frame.index)


def _name_columns(
    names: Sequence[str], values: Sequence[Sequence[str]], path: Path
) -> dict[str, Sequence[str]]:
    named: dict[str, Sequence[str]] = {}
    for position, (name, column) in enumerate(zip(names, values, strict=True), start=1):
        if name in named:
            raise TrackerError(f"{path} has two columns named '{name}'. Rename one.")
        if name or any(column):
            named[name or f"column {position}"] = column
    return named
