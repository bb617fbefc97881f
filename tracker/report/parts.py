"""What a report is made of. Only the template turns these into HTML, and it escapes them all."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from tracker.formats.readable import Table, readable
from tracker.style import to_bytes

DPI = 110
MOST_ROWS = 500
FOLD_ROWS = 40


@dataclass(frozen=True)
class Part:
    """A heading over any of a PNG (in base 64), a table and some paragraphs."""

    title: str = ""
    image: str = ""
    table: Table | None = None
    notes: Sequence[str] = ()

    @property
    def folded(self) -> bool:
        return self.table is not None and len(self.table.rows) > FOLD_ROWS


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Part] = field(default_factory=list)


def part(
    title: str = "",
    *,
    figure: Figure | None = None,
    frame: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> Part:
    image = base64.b64encode(to_bytes(figure, "png", DPI)).decode() if figure else ""
    if frame is None or frame.empty:
        return Part(title, image, None, notes)
    if len(frame) > MOST_ROWS:
        notes = [f"These are the first {MOST_ROWS} of {len(frame)} rows.", *notes]
    return Part(title, image, readable(frame.head(MOST_ROWS)), notes)
