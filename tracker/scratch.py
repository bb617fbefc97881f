"""A folder for files that last as long as this process."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

_lent: list[Path] = []


def folder() -> Path:
    return _lent[0] if _lent else Path(_own().name)


def borrow(path: Path) -> None:
    """Use another process's folder, as a worker must: it is killed, and cannot tidy up."""
    _lent[:] = [path]


@cache
def _own() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tracker-", ignore_cleanup_errors=True)
