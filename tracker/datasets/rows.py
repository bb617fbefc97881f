"""Telling a table's own index, which is data, from a mere numbering of its rows."""

import pandas as pd


class _RowName(str):
    """By its type it differs from a user's column of the same name."""


ROW = _RowName("row")
"""The name of an index that holds each row's number in its file."""


def has_own_index(table: pd.DataFrame) -> bool:
    """Filtering or sorting rows leaves whole numbers with no name."""
    index = table.index
    is_unnamed = index.name is None or isinstance(index.name, _RowName)
    return not (is_unnamed and (pd.api.types.is_integer_dtype(index) or index.empty))
