"""GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from tracker.formats.readable import TextTable
from tracker.formats.terminal import printable

MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def table(content: TextTable, title: str, notes: Sequence[str]) -> str:
    rule = _row("---:" if numeric else ":---" for numeric in content.numeric)
    rows = (_row(map(escape, row)) for row in content.rows)
    grid = "\n".join((_row(map(escape, content.headings)), rule, *rows))
    return "\n\n".join(filter(None, (title and f"**{escape(title)}**", grid, *map(escape, notes))))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
