"""Telling a reader that a value comes from an earlier sampler."""

import logging
from collections.abc import Iterable

from tracker.queries.cells import Cell

log = logging.getLogger(__name__)

RERUN = (
    "This rests on an earlier sampler, which could be wrong and still trusted: rerun the study "
    "with `tracker run`."
)


def rerun_notes(cells: Iterable[Cell]) -> list[str]:
    """One note if any of the cells is outdated, and otherwise none."""
    return [RERUN] if any(cell.outdated for cell in cells) else []


def warn_if_outdated(cells: Iterable[Cell]) -> None:
    """For an answer that has no notes of its own."""
    for note in rerun_notes(cells):
        log.warning("%s", note)
