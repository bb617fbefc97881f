"""Splitting delimited text into cells."""

import csv
import io
import math
import re
from pathlib import Path

import pandas as pd

from tracker import limits
from tracker.datasets.cells import tidy
from tracker.datasets.grid import Row, to_frame
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError

_QUOTED = re.compile(r'"[^"]*"(?=\W|$)')
_RULE = re.compile(r"[-:+ ]*---[-:+ ]*")


def decode(content: bytes, encoding: str, path: Path) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise TrackerError(
            f"{path} is not {encoding} text. Save it as UTF-8, or set its encoding under "
            '[dataset], as in encoding = "cp1252" or "utf-16". A file in another format must '
            "end in .fits, .parquet or .xlsx."
        )
    limits.require_rows(text.count("\n") - 1, path)
    return tidy(text.removeprefix("\ufeff"))


def read(text: str, layout: Layout, path: Path) -> pd.DataFrame:
    lines = [_plain(line, layout.comment) for line in io.StringIO(text)]
    separator = layout.separator or _separator(lines, layout)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, number = [], 1
    try:
        for cells in reader:
            rows.append(Row(number, [cell.strip() for cell in cells]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise TrackerError(
            f"{path}, row {number}: a quotation mark is unclosed or misplaced ({error}). "
            "Mend it, or set `separator` under [dataset]."
        ) from error
    if re.match(r'".*"\n"\w[^",]*"', text) and len(rows[0].cells) + 1 == len(rows[1].cells):
        rows[0].cells.insert(0, "")  # R quotes its rows' names, and gives that column no name.
    rows = _without_rules(rows, separator != " ", layout, path)
    if separator == " " and not layout.names:
        _join_remarks(rows, layout.comment)
    return to_frame(rows, layout.model_copy(update={"separator": separator}), path)


def _without_rules(rows: list[Row], has_units: bool, layout: Layout, path: Path) -> list[Row]:
    """One table, less the dashes under its names, and the units that VizieR puts between them."""
    rows = [row for row in rows if any(row.cells)]
    starts: list[int] = []
    titles, spare = [], set[int]()
    for index, rule in enumerate(rows):
        if rule.cells[0] == "#Table":
            titles.append("".join(rule.cells[1:]).removesuffix(":"))
        # Below numbers, dashes may be a row of gaps.
        if _RULE.fullmatch(" ".join(rule.cells)) and not (index and rows[index - 1].numeric):
            filled = sum(map(bool, rule.cells))
            above = rows[max(index - 1 - has_units, 0) : index]
            full = (r for r in above if sum(map(bool, r.cells)) == filled > 1 and not r.numeric)
            names = [row.number for row in full if row.cells[0][:1] != layout.comment][:1]
            starts += names
            spare.update(range(names[0] + 1 if names else rule.number, rule.number + 1))
    first, end = 0.0, math.inf
    if len(starts) > 1 or layout.table:
        index = layout.choose(titles if len(titles) == len(starts) else [""] * len(starts), path)
        first, end = [0, *starts[1:], end][index : index + 2]
    return [row for row in rows if first <= row.number < end and row.number not in spare]


def _plain(line: str, mark: str) -> str:
    """A comment may be the header, so it is kept, but without quotes that might never close."""
    if not (mark and line.lstrip().startswith(mark)):
        return line
    text = line.lstrip().lstrip(mark).lstrip(" ")
    return mark + (text.replace('"', "") if '"' in _QUOTED.sub("", text) else text)


def _separator(lines: list[str], layout: Layout) -> str:
    """The first that most of the last lines hold, so that a title or a broken row has no say."""
    filled = [line for line in lines[-1000:] if line.strip(" \t,;\n") and line[0] != layout.comment]
    last = [_QUOTED.sub("x", line.strip(" \n")) for line in filled[len(filled) // 2 :]]
    order = "\t;| ," if "," in (layout.decimal, layout.thousands) else "\t;,| "
    return next((s for s in order if 2 * sum(s in line for line in last) >= len(last)), "\t")


def _join_remarks(rows: list[Row], comment: str) -> None:
    """With spaces as separators, a last column of free text makes rows uneven. Join its words.

    Only what follows a row's last number is joined, so no value can shift to another column.
    """
    last = [row for row in rows[len(rows) // 2 :][-1000:] if row.numeric]
    if len({len(row.cells) for row in last if row.cells[0][:1] != comment}) > 1:
        for row in rows:
            if remark := row.cells[max(row.numeric, default=len(row.cells)) + 1 :]:
                row.cells[-len(remark) :] = [" ".join(remark)]
