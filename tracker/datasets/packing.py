"""A dataset's content as one file: Parquet for a plain table, and a zip for anything else."""

import io
import json
import zipfile
from typing import Any

import pandas as pd

from tracker.datasets import values
from tracker.datasets.rows import has_own_index
from tracker.errors import TrackerError

_CONTENTS = "contents.json"


def is_plain_table(data: Any) -> bool:
    """Whether Parquet holds all of it."""
    if not isinstance(data, pd.DataFrame) or "unused" in data.attrs:  # That was 0.1.0's mark.
        return False
    if has_own_index(data):
        return False
    if not all(type(part) is str for pair in data.attrs.items() for part in pair):
        return False
    untyped = (column for _, column in data.items() if column.dtype == object)
    return all(pd.api.types.infer_dtype(column) in ("string", "empty") for column in untyped)


def to_bytes(data: Any) -> bytes:
    if is_plain_table(data):
        return data.to_parquet(index=False)
    blobs: values.Blobs = {}
    contents = json.dumps(values.encode(data, blobs)).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        for name, content in {_CONTENTS: contents, **blobs}.items():
            packed.writestr(zipfile.ZipInfo(name), content)  # With no date, equal data pack alike.
    return buffer.getvalue()


def from_bytes(content: bytes) -> Any:
    try:
        if not content.startswith(b"PK"):
            return pd.read_parquet(io.BytesIO(content))
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            if any(member.compress_type for member in packed.infolist()):
                raise ValueError("it is compressed, and so of unknown size")
            return values.decode(json.loads(packed.read(_CONTENTS)), packed.read)
    except (ValueError, TypeError, KeyError, AttributeError, OSError, zipfile.BadZipFile) as error:
        raise TrackerError(f"A stored dataset is damaged: {error}") from error
