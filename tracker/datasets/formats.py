"""Tables in formats that name their own columns, and spreadsheets."""

import datetime
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tracker import limits
from tracker.datasets.cells import tidy
from tracker.datasets.grid import Row
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError, unknown

ASTROPY_FORMATS = {
    ".ecsv": "ascii.ecsv",
    **dict.fromkeys([".fits", ".fit", ".fts"], "fits"),
    **dict.fromkeys([".vot", ".votable", ".xml"], "votable"),
}


def read_astropy(path: Path) -> pd.DataFrame:
    from astropy.io.fits.verify import VerifyWarning
    from astropy.table import Table
    from astropy.units import UnitsWarning

    format = ASTROPY_FORMATS[path.suffix.lower()]
    options = {"use_names_over_ids": True} if format == "votable" else {}
    with warnings.catch_warnings():
        for category in (UnitsWarning, VerifyWarning):  # on units and names, not on values
            warnings.simplefilter("ignore", category)
        table = Table.read(path, format=format, **options)
    limits.require_rows(len(table), path)
    table.convert_bytestring_to_unicode()
    return table[[name for name in table.colnames if table[name].ndim == 1]].to_pandas()


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    limits.require_rows(parquet.read_metadata(path).num_rows, path)
    table = pd.read_parquet(path)
    return table.reset_index() if any(table.index.names) else table


def read_sheet(path: Path, layout: Layout) -> list[Row]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if layout.sheet is not None and layout.sheet not in sheets:
            raise unknown(f"sheet of {path}", layout.sheet, sheets)
        filled = {}
        for title in sheets if layout.sheet is None else [layout.sheet]:
            sheets[title].reset_dimensions()  # Some programs state too few rows.
            rows = []
            for number, values in enumerate(sheets[title].values, start=1):
                limits.require_rows(number - 1, path)
                rows.append(Row(number, [spelled(value, layout) for value in values]))
            if any(any(row.cells) for row in rows):
                filled[title] = rows
    # A sheet with no number holds notes.
    filled = {
        title: rows for title, rows in filled.items() if any(r.numeric for r in rows)
    } or filled
    if len(filled) > 1:
        raise TrackerError(
            f"{path} has several sheets: {', '.join(filled)}. Name one under [dataset], as in "
            f'sheet = "{next(iter(filled))}".'
        )
    rows = next(iter(filled.values()), [])
    width = max((len(row.cells) for row in rows), default=0)
    return [Row(row.number, row.cells + [""] * (width - len(row.cells))) for row in rows]


def spelled(value: Any, layout: Layout) -> str:
    """A stored value as a text file would hold it, so that every format is typed one way.

    A float32 0.1 thus becomes the 0.1 that its author wrote, and not 0.10000000149.
    """
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).replace(".", layout.decimal)
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return tidy(value.decode() if isinstance(value, bytes) else str(value)).strip()
