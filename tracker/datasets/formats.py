"""The formats that astropy, pandas and openpyxl read."""

import datetime
import io
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from tracker import limits
from tracker.datasets.cells import tidy
from tracker.datasets.grid import Row
from tracker.datasets.layout import Layout

# These text formats share their endings with plain tables, but each declares itself.
_DECLARATIONS = {
    "ecsv": r"\A# %ECSV",
    "cds": r"^Byte-by-byte Description",
    "ipac": r"\A(\\.*\n|\n)*+(\|.*\n){1,4}+\s*[^|\s]",
    "rdb": r"\A(#.*\n|\n)*+.+\n\d*[NS](\t\d*[NS])+ *\n",
}


def stated_format(text: str, suffix: str) -> str | None:
    found = (name for name, sign in _DECLARATIONS.items() if re.search(sign, text[: 10**6], re.M))
    return next(found, "ecsv" if suffix == ".ecsv" else None)


def read_ascii(text: str, format: str) -> pd.DataFrame:
    lines = [line.rstrip(" ") for line in text.split("\n") if line.strip()]
    return _astropy(lines, format=f"ascii.{format}", guess=False)


def _fits(content: bytes, layout: Layout, path: Path) -> pd.DataFrame:
    from astropy.io import fits

    if not content.startswith(b"SIMPLE"):  # Or astropy would unpack it, whatever its size.
        raise ValueError("it has no FITS header")
    with fits.open(io.BytesIO(content), character_as_bytes=True) as file:
        tables = [unit for unit in file if isinstance(unit, fits.BinTableHDU | fits.TableHDU)]
        return _astropy(tables[layout.choose([unit.name for unit in tables], path)], format="fits")


def _votable(content: bytes, layout: Layout, path: Path) -> pd.DataFrame:
    from astropy.io import votable

    if b"<" not in content[:4] or re.search(rb"STREAM[^>]*href", content):
        raise ValueError("it is not XML that holds its own data")  # Or astropy would fetch them.
    file = votable.parse(io.BytesIO(content))
    index = layout.choose([table.name or "" for table in file.iter_tables()], path)
    return _astropy(file, format="votable", table_id=index, use_names_over_ids=True)


def _astropy(source: Any, **options: Any) -> pd.DataFrame:
    from astropy.io.fits.verify import VerifyWarning
    from astropy.table import Table
    from astropy.units import UnitsWarning

    with warnings.catch_warnings():
        for category in (UnitsWarning, VerifyWarning):  # on units and names, not on values
            warnings.simplefilter("ignore", category)
        table = Table.read(source, **options)
    table.convert_bytestring_to_unicode()
    return table[[name for name in table.colnames if table[name].ndim == 1]].to_pandas()


def _parquet(content: bytes, layout: Layout, path: Path) -> pd.DataFrame:
    from pyarrow import parquet, types

    file = parquet.ParquetFile(io.BytesIO(content))
    limits.require_rows(file.metadata.num_rows, path)
    flat = [field.name for field in file.schema_arrow if not types.is_nested(field.type)]
    table = pd.read_parquet(io.BytesIO(content), columns=flat, dtype_backend="numpy_nullable")
    return table.reset_index() if any(table.index.names) else table


BINARY = {
    **dict.fromkeys([".fits", ".fit", ".fts"], _fits),
    **dict.fromkeys([".vot", ".votable", ".xml"], _votable),
    **dict.fromkeys([".parquet", ".pq"], _parquet),
}


def read_sheet(content: bytes, layout: Layout, path: Path) -> list[Row]:
    """A sheet has titles and stray text as a typed table has not, so it is read as text is."""
    from openpyxl import load_workbook

    sheets: dict[str, list[Row]] = {}
    for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # Some programs state too few rows.
        rows = sheets[sheet.title] = []
        for number, values in enumerate(sheet.values, start=1):
            limits.require_rows(number - 1, path)
            rows.append(Row(number, [_spelled(value, layout) for value in values]))
    names = list(sheets)
    if layout.sheet is None:  # A sheet with no number holds notes.
        names = [name for name in names if any(row.numeric for row in sheets[name])] or names
    rows = sheets[names[layout.choose(names, path, "sheet")]]
    width = max((len(row.cells) for row in rows), default=0)
    return [Row(row.number, row.cells + [""] * (width - len(row.cells))) for row in rows]


def _spelled(value: object, layout: Layout) -> str:
    if isinstance(value, float):
        return str(value).replace(".", layout.decimal)
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return "" if value is None else tidy(str(value)).strip()
