"""Delimited text, as rows of cells."""

import csv
import io
import re
from pathlib import Path
from statistics import mode

from tracker import limits
from tracker.datasets.cells import tidy
from tracker.datasets.grid import Row
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError


def read_rows(path: Path, layout: Layout) -> list[Row]:
    lines = [_plain_comment(line, layout.comment) for line in _read_lines(path, layout.encoding)]
    separator = layout.separator or _sniff(lines, layout)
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
    return _join_remarks(rows, layout.comment) if separator == " " and not layout.names else rows


def _join_remarks(rows: list[Row], comment: str) -> list[Row]:
    """With spaces as separators, a last column of free text makes rows uneven. Join its words.

    Only what follows a row's last number is joined, so no value can shift to another column.
    """
    last = [row for row in rows[len(rows) // 2 :][-1000:] if row.numeric]
    if len({len(row.cells) for row in last if row.cells[0][:1] != comment}) < 2:
        return rows
    joined = []
    for row in rows:
        start = max(row.numeric, default=len(row.cells)) + 1
        remark = [" ".join(row.cells[start:])] if row.cells[start:] else []
        joined.append(Row(row.number, row.cells[:start] + remark))
    return joined


def _read_lines(path: Path, encoding: str) -> list[str]:
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise TrackerError(
            f"{path} is not {encoding} text. Save it as UTF-8, or set its encoding under "
            '[dataset], as in encoding = "cp1252" or "utf-16". Other formats must be unpacked, '
            "and end in .fits, .parquet or .xlsx."
        )
    limits.require_rows(text.count("\n") - 1, path)
    return io.StringIO(tidy(text.removeprefix("\ufeff"))).readlines()


def _plain_comment(line: str, mark: str) -> str:
    """A comment may be the header, so it is kept, but without quotes that might never close."""
    if not (mark and line.lstrip().startswith(mark)):
        return line
    text = line.lstrip().lstrip(mark).lstrip(" ")
    return mark + (
        text.replace('"', "") if re.sub(r'"[^"]*"(?=\W|$)', "", text).count('"') else text
    )


def _sniff(lines: list[str], layout: Layout) -> str:
    """The separator of most of the last lines, so that a title or a broken row has no say."""
    sniffer = csv.Sniffer()
    commas_in_numbers = "," in (layout.decimal, layout.thousands)
    sniffer.preferred = list("\t;| ," if commas_in_numbers else "\t;,| ")
    filled = [line for line in lines[-1000:] if line.strip(" \t,;\n") and line[0] != layout.comment]
    votes = []
    for line in filled[len(filled) // 2 :][::-1][:25]:
        try:
            unquoted = re.sub(r'"[^"]*"|["\']', "x", line.strip(" \n")[:2000])
            votes.append(sniffer.sniff(unquoted, "".join(sniffer.preferred)).delimiter)
        except csv.Error:
            votes.append("\t")  # a single column
    return mode(votes or "\t")
