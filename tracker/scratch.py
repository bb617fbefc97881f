"""A folder for files that last as long as this process."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

_lent: list[Path] = []


def folder() -> Path:
    return _lent[0] if _lent else Path(_own().name)


def holds(path: str) -> bool:
    """Asking makes no folder, which a worker that is killed would leave behind."""
    exists = _lent or _own.cache_info().currsize
    return bool(exists) and path.startswith(f"{folder()}{os.sep}")


def borrow(path: Path) -> None:
    """Use another process's folder, as a worker must: it is killed, and cannot tidy up."""
    _lent[:] = [path]


@cache
def _own() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tracker-", ignore_cleanup_errors=True)
