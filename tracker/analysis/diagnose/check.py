"""One table of `diagnose`."""

from dataclasses import dataclass

from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Check:
    """`notes` say how to read the table."""

    table: DataFrame
    notes: list[str]
