"""A quick sign of whether a study has been edited, with no table read and no model built."""

import hashlib
from pathlib import Path

from tracker.hashing import digest
from tracker.studies.source import find_source
from tracker.studies.study import Study


def signature(study: Study) -> str:
    """A hash of the study's settings, its model's code and the bytes of its data files.

    It is the same in a moved folder. A change means only that the runs may have changed.
    """
    datasets = [
        [
            entry.label,
            entry.name,
            entry.simulated,
            _content(entry.path),
            {k: _content(v) for k, v in entry.options.items()},
        ]
        for entry in study.datasets
    ]
    return digest(
        find_source(study.problem, study.folder).model_hash,
        [study.hypotheses, study.error_models, study.seeds, study.priors, repr(study.sampler)],
        datasets,
    )


def _content(value: object) -> str:
    if isinstance(value, Path) and value.is_file():
        with value.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return repr(value)
