"""From a study's `[dataset]` table to its data."""

from difflib import get_close_matches

import pandas as pd

from runners import ModelError
from tracker.datasets.tables import read_table
from tracker.errors import TrackerError, unknown
from tracker.problem import Problem
from tracker.studies.recording import Recording
from tracker.studies.source import describe
from tracker.studies.study import DATASET_KEYS, DatasetEntry

_STUDY_KEYS = ("hypotheses", "error_models", "seeds", "problem")


def load_table(entry: DatasetEntry, problem: Problem) -> pd.DataFrame:
    options = Recording(entry.options)
    if entry.path is None and entry.name not in problem.datasets:
        error = unknown("dataset", str(entry.name), problem.datasets)
        raise TrackerError(f'{error} For a file of your own, write path = "data.csv".')
    try:
        if entry.path:
            table = (problem.load or read_table)(entry.path, options)
        else:
            table = problem.datasets[str(entry.name)](options)
    except (TrackerError, ModelError) as error:
        # A mistyped key is the likelier cause. Loading stopped early, so it may yet be valid.
        for key in entry.options.keys() - options.used.keys():
            for meant in get_close_matches(key, options.used.keys() - entry.options.keys(), 1, 0.8):
                hint = f"[dataset] has '{key}': did you mean '{meant}'?"
                raise TrackerError(f"{error} {hint}") from error
        raise
    except Exception as error:
        raise TrackerError(f"Loading '{entry.label}' raised {describe(error)}.") from error
    for key in entry.options:
        if key in _STUDY_KEYS and key not in options.used:
            raise TrackerError(f"'{key}' stands under [dataset]. Move it above the first [table].")
        if key not in options.used:
            raise unknown("key of [dataset]", key, [*DATASET_KEYS, *options.used])
    if not isinstance(table, pd.DataFrame):
        raise TrackerError(f"The loader of '{entry.label}' must return a pandas DataFrame.")
    table = table.rename(columns=str)
    stated = {"simulated": entry.simulated, "credit": entry.credit}
    table.attrs.update({key: value for key, value in stated.items() if value})
    return table
