"""Fitting a plain table to a user's model, which declares no columns.

The model's source shows how it spells the columns, and which of them it may not need.
"""

from collections.abc import Iterable

import pandas as pd

from tracker.datasets import columns
from tracker.datasets.cells import MISSING, looks_numeric
from tracker.studies import syntax
from tracker.studies.model_files import ModelFiles


def respell(
    table: pd.DataFrame, files: ModelFiles, keep: Iterable[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The table with its columns in the model's letter case, and those that it never mentions.

    Columns named in `keep` stay as they are.
    """
    trees = files.trees()
    strings = set().union(*map(syntax.strings, trees))
    attributes = set().union(*map(syntax.attributes, trees)) - set(dir(pd.DataFrame))
    names = list(table.columns)
    for position, name in enumerate(names):
        if name in keep or name in strings:
            continue
        for words in (strings, attributes):
            spellings = [word for word in words if word.casefold() == name.casefold()]
            if len(spellings) == 1 and spellings[0] not in names:
                names[position] = spellings[0]
            if spellings:
                break
    return table.set_axis(names, axis=1), [n for n in names if n not in strings | attributes]


def check_values(
    table: pd.DataFrame, names: Iterable[str], allow_missing: bool, text: Iterable[str]
) -> None:
    """Refuse gaps, which pandas' sums would pass over, and stray text among numbers."""
    for name in names:
        column = table[name]
        if not allow_missing:
            columns.require(
                table,
                name,
                column.notna(),
                "is missing. Fill it in; or under [dataset] list the row in `skip`, or set "
                "allow_missing = true if the model deals with gaps",
            )
        if pd.api.types.is_numeric_dtype(column) or name.casefold() in map(str.casefold, text):
            continue
        filled = column.dropna()[lambda cells: ~cells.str.casefold().isin(MISSING)]
        if 2 * sum(map(looks_numeric, filled)) >= len(filled) > 0:
            columns.numbers(table.loc[filled.index], name)
