"""Results go to stdout in the chosen format, and everything else to stderr."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tracker.cli.options import Format
from tracker.passwords import redact

if TYPE_CHECKING:
    from pandas import DataFrame


def say(text: str) -> None:
    """Prose on stdout."""
    from tracker.formats.terminal import paragraph

    print(paragraph(text, sys.stdout))


def warn(text: str) -> None:
    """Progress, a warning or an error on stderr."""
    from tracker.formats.terminal import paragraph

    print(paragraph(redact(text), sys.stderr), file=sys.stderr)


def show(frame: DataFrame, format: Format, *, title: str = "", notes: Sequence[str] = ()) -> None:
    """A table. Its notes follow it, or go to stderr where a program will read the table."""
    from tracker.formats import data, latex, markdown, terminal
    from tracker.formats.readable import readable

    match format:
        case Format.json:
            print(data.to_json(frame))
        case Format.csv:
            print(data.to_csv(frame), end="")
        case Format.markdown:
            print(markdown.table(readable(frame), title, notes))
        case Format.latex:
            print(latex.table(readable(frame), title, notes))
        case Format.text:
            print(terminal.table(readable(frame), title, notes, sys.stdout))
    if format in (Format.json, Format.csv):
        for note in notes:
            warn(note)


def show_record(record: Mapping[str, Any], format: Format, *, text: str = "") -> None:
    """One result: an object in JSON, a row in CSV, and `text`, if given, on a terminal."""
    from pandas import DataFrame

    from tracker.formats.data import to_json
    from tracker.formats.readable import fields

    if format is Format.json:
        print(to_json(record))
    elif format is Format.csv:
        show(DataFrame([record]), format)
    elif format is Format.text and text:
        say(text)
    else:
        show(fields(record), format)


def show_tables(tables: Mapping[str, DataFrame], format: Format) -> None:
    """Several tables by name, each with any `attrs["notes"]`. In JSON, one object of lists."""
    from tracker.formats.data import to_json
    from tracker.formats.readable import heading

    if format is Format.json:
        print(to_json(tables))
        return
    for index, (name, frame) in enumerate(tables.items()):
        if index:
            print()
        title = heading(name)
        show(frame, format, title=title[:1].upper() + title[1:], notes=frame.attrs.get("notes", ()))
