"""The one reader of tables, for every problem."""

import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tracker import limits
from tracker.datasets import cells, columns, delimited, formats, grid
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError


def read_table(path: Path | str, options: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """The table in a file. `options` may hold the keys of `Layout`; others are left alone.

    The index holds each row's number and `attrs["file"]` the path, for the messages of `columns`.
    """
    path, layout = Path(path), Layout.of(options or {})
    if not path.is_file():
        raise TrackerError(f"There is no file {path}. A study's paths start from its own folder.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        frame, is_typed = _read(path, suffix, layout)
    except TrackerError:
        raise
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        raise TrackerError(
            f"{path} cannot be read as a {suffix} table: {error}. Check that it is whole, "
            "and that its ending fits its format."
        ) from error
    if frame.empty:
        raise TrackerError(f"{path} has no rows of data.")
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise TrackerError(f"{path} has two columns named '{twice}'. Rename one.")

    renamed = {columns.find(frame, theirs, path): ours for ours, theirs in layout.columns.items()}
    if len(renamed) < len(layout.columns):
        raise TrackerError(f"{path}: `columns` gives one of the file's columns two names.")
    replaced = {name.casefold() for name in layout.columns}
    text, found = {name.casefold() for name in layout.text}, {}
    for theirs, column in frame.items():
        ours = renamed.get(theirs, theirs)
        if text & {theirs.casefold(), ours.casefold()}:
            values = cells.as_text(column.astype("string").fillna(""))
        else:
            values = cells.widened(column) if is_typed else cells.typed(column.tolist(), layout)
        if theirs in renamed or theirs.casefold() not in replaced:
            found[ours] = values
    table = pd.DataFrame(found, index=frame.index.rename("row"))
    table.attrs.update(file=str(path), marks=layout.model_dump(include={"decimal", "thousands"}))
    return table


def _read(path: Path, suffix: str, layout: Layout) -> tuple[pd.DataFrame, bool]:
    """The table, and whether its format has types. If not, its cells are text."""
    most = limits.TABLE_MEGABYTES
    limits.require_within(path.stat().st_size / 1e6, most, str(path), "MB", "Drop some columns.")
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        content = file.read(most * 10**6 + 1)
    if len(content) > most * 10**6:
        raise TrackerError(f"{path} unpacks to over the limit of {most} MB. Drop some columns.")
    if suffix in (".xlsx", ".xlsm"):
        return grid.to_frame(formats.read_sheet(content, layout, path), layout, path), False
    if suffix in formats.BINARY:
        frame = formats.BINARY[suffix](content, layout, path)
    else:
        text = delimited.decode(content, layout.encoding, path)
        if not (format := formats.stated_format(text, suffix)):
            return delimited.read(text, layout, path), False
        frame = formats.read_ascii(text, format)
    limits.require_rows(len(frame), path)
    frame = frame.set_axis(range(1, len(frame) + 1)).rename(columns=lambda name: str(name).strip())
    return frame.drop(list(layout.skip), errors="ignore"), True
