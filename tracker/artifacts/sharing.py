"""A stored file as others may have it: with no unused column, and no absolute path."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tracker.artifacts.files import DATA
from tracker.paths import without_folders

if TYPE_CHECKING:
    from pandas import DataFrame


def without_unused(table: DataFrame) -> DataFrame:
    """A table as 0.1.0 stored it, less the columns that it marked. Even their names go."""
    kept = table.drop(columns=list(table.attrs.get("unused", ())))
    kept.attrs.pop("unused", None)
    return kept


def shareable(name: str, content: bytes) -> bytes:
    """Files are made so. One that 0.1.0 stored may not have been."""
    if name == DATA:
        from tracker.datasets import packing

        table = packing.from_bytes(content)
        return (
            without_unused(table).to_parquet(index=False) if table.attrs.get("unused") else content
        )
    if name.endswith((".html", ".csv")):
        text = without_folders(content.decode(errors="surrogateescape"))
        return text.encode(errors="surrogateescape")
    return content
