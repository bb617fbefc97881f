"""A dataset: a table, and an identity that depends on its values and not on its file."""

import io
from dataclasses import dataclass, field

import pandas as pd

from tracker.errors import TrackerError
from tracker.hashing import digest


@dataclass(frozen=True)
class Dataset:
    """`table` is None for a problem that needs no data.

    The table's `attrs` may hold `simulated`, `credit`, and `unused`: the columns that no model
    of the study depends on, which do not count towards the identity.
    """

    name: str
    identity: str
    table: pd.DataFrame | None = field(compare=False, repr=False)
    simulated: bool = False
    credit: str = ""

    @classmethod
    def of(cls, name: str, table: pd.DataFrame | None) -> "Dataset":
        if table is None:
            return cls(name, digest(None), None)
        table = table.reset_index(drop=True)
        # What the reader noted, such as the file's path, is not stored or shared.
        table.attrs = {k: v for k, v in table.attrs.items() if k not in ("file", "marks")}
        simulated, credit = table.attrs.get("simulated", False), table.attrs.get("credit", "")
        # Stored runs never change, so a corrected label must make another dataset.
        key = digest(identity(table), "simulated") if simulated else identity(table)
        return cls(name, key, table, bool(simulated), credit)


def used_columns(table: pd.DataFrame) -> list[str]:
    """The columns that count, in an order that does not depend on the file's."""
    used = set(table.columns) - set(table.attrs.get("unused", ()))
    return sorted(used, key=lambda name: (name.casefold(), name))


def identity(table: pd.DataFrame) -> str:
    """A hash of the values, row by row. The columns' order, letter case and types do not count."""
    hashes = [
        (name.casefold(), digest([_canonical(value) for value in table[name].tolist()]))
        for name in used_columns(table)
    ]
    return digest(len(table), hashes)


def _canonical(value: object) -> str:
    # A spreadsheet keeps 15 digits, and a change of unit disturbs only those after them.
    if isinstance(value, float):
        return f"{value + 0.0:.15g}" if value == value else ""
    if isinstance(value, pd.Timestamp):  # As a text file spells it.
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def to_bytes(table: pd.DataFrame) -> bytes:
    """The table and its `attrs`, exactly, as Parquet."""
    return table.to_parquet(index=False)


def from_bytes(content: bytes) -> pd.DataFrame:
    try:
        return pd.read_parquet(io.BytesIO(content))
    except (ValueError, OSError) as error:
        raise TrackerError(f"A stored data table is damaged: {error}") from error
