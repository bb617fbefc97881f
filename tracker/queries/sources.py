"""The code of a stored study's model. It comes from the user's disk, never from the database."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import TrackerError
from tracker.store.records import StudyRecord

if TYPE_CHECKING:
    from tracker.studies.source import ProblemSource


def matching_source(
    study: StudyRecord, folder: Path | None, model_file: Path | None
) -> ProblemSource:
    """The problem that the study was run with: from `model_file`, or beside its study file."""
    from tracker.studies.source import find_source

    file, is_own, function = study.problem.rpartition(":")
    if is_own and not (model_file or folder):
        raise TrackerError(
            f"This needs the model of study '{study.name}', which is never taken from the "
            f"database. Give the study file in place of its name, or --model-file with your copy "
            f"of {file}."
        )
    reference = f"{model_file.absolute()}:{function}" if is_own and model_file else study.problem
    source = find_source(reference, folder or Path.cwd())
    if source.model_hash != study.model_hash:
        raise TrackerError(
            f"{source.path or f'The installed problem {reference!r}'} is not the model that study "
            f"'{study.name}' was run with: it has changed, or a file that it imports has. Use that "
            "version, or run the study again."
        )
    return source
