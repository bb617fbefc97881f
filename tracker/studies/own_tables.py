"""Fitting a plain table to a user's model, which declares no columns.

The model's source shows how it spells the columns, and which of them it may not need.
"""

from collections.abc import Callable, Collection, Iterable

import pandas as pd

from runners import ModelError
from tracker.datasets import columns
from tracker.datasets.cells import MISSING, looks_numeric
from tracker.datasets.layout import Layout
from tracker.errors import TrackerError
from tracker.studies.specification import RunSpecification
from tracker.studies.syntax import Words

Configure = Callable[[pd.DataFrame], list[RunSpecification]]


def configure_plain_table(
    table: pd.DataFrame, layout: Layout, words: Words, names: Collection[str], configure: Configure
) -> list[RunSpecification]:
    """A study's configurations on `table`, whose spare columns are marked as unused.

    A column is spare if the source never mentions it, and every model is the same without it.
    Columns among `names`, such as the study's hypotheses, keep their spelling.
    """
    table = _respell(table, words, {*names, *layout.columns, *(layout.names or ())})
    unnamed = [name for name in table.columns if name not in words.strings | words.attributes]
    _check_values(table, table.columns.difference(unnamed, sort=False), layout)
    if unnamed:
        marked = table.copy()
        marked.attrs["unused"] = unnamed
        try:
            without = [each.behaviour for each in configure(table.drop(columns=unnamed))]
            configurations = configure(marked)
        except (ModelError, TrackerError):
            pass  # If a column was not the cause, the same error follows.
        else:
            if without == [each.behaviour for each in configurations]:
                return configurations
        _check_values(table, (name for name in unnamed if _is_numeric(table[name])), layout)
    return configure(table)


def _respell(table: pd.DataFrame, words: Words, keep: Collection[str]) -> pd.DataFrame:
    """The table with its columns in the letter case that the model uses."""
    names = list(table.columns)
    for position, name in enumerate(names):
        for known in (keep, words.keys, words.strings, words.attributes - set(dir(table))):
            spellings = [word for word in known if word.casefold() == name.casefold()]
            if len(spellings) == 1 and spellings[0] not in names:
                names[position] = spellings[0]
            if spellings:
                break
    return table.set_axis(names, axis=1)


def _check_values(table: pd.DataFrame, names: Iterable[str], layout: Layout) -> None:
    """Refuse gaps, which pandas' sums would pass over, and stray text among numbers."""
    text = {name.casefold() for name in layout.text}
    for name in names:
        column = table[name]
        if not layout.allow_missing:
            columns.require(
                table,
                name,
                column.notna(),
                "is missing. Fill it in; or under [dataset] list the row in `skip`, or set "
                "allow_missing = true if the model deals with gaps",
            )
        if (
            pd.api.types.is_string_dtype(column)
            and name.casefold() not in text
            and _is_numeric(column)
        ):
            try:
                columns.numbers(table.loc[_filled(column).index], name)
            except TrackerError as error:
                raise TrackerError(
                    f'{error} For a column of labels, set text = ["{name}"].'
                ) from error


def _is_numeric(column: pd.Series) -> bool:
    """Whether the column is meant to hold numbers, as half of its cells or more do."""
    if pd.api.types.is_numeric_dtype(column):
        return True
    cells = _filled(column)
    return 2 * sum(map(looks_numeric, cells)) >= len(cells) > 0


def _filled(column: pd.Series) -> pd.Series:
    return column[column.notna() & ~column.str.casefold().isin(MISSING)]
