"""Telling a reader that a value is not what a fresh run of ours is known to give."""

import logging
from collections.abc import Iterable

from tracker.queries.cells import Cell

log = logging.getLogger(__name__)

RERUN = (
    "This rests on an earlier sampler, which could be wrong and still trusted: rerun the study "
    "with `tracker run`."
)
KEPT = (
    "This rests on runs that were kept after an edit. They agree with the edited model at their "
    "stored draws, which cannot show what it does elsewhere."
)


def provenance_notes(cells: Iterable[Cell]) -> list[str]:
    cells = list(cells)
    return [RERUN] * any(c.outdated for c in cells) + [KEPT] * any(c.kept for c in cells)


def warn_of_provenance(cells: Iterable[Cell]) -> None:
    """For an answer that has no notes of its own."""
    for note in provenance_notes(cells):
        log.warning("%s", note)
