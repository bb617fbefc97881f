"""Hashes of files, which are read again only when the file system shows a change."""

import hashlib
import json
import os
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tracker.hashing import digest

ABSENT = "absent"

# Some file systems keep times to 2 s, so a second edit within that would leave the same stamp.
_SETTLED_NS = 2_000_000_000


class Stamp(NamedTuple):
    """`changed_ns` moves at every write, even where a program sets `modified_ns` back."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int


_known: dict[str, tuple[Stamp, str]] = {}


def stamp(path: str | Path) -> Stamp | None:
    """None for anything but a regular file."""
    try:
        found = os.stat(path)  # noqa: PTH116 - a likelihood may open its file at every call.
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


def file_hash(path: str | Path) -> str:
    """SHA-256 of its content, or `ABSENT` if there is none to read."""
    path, now = Path(path).absolute(), time.time_ns()
    if (before := stamp(path)) is None:
        return ABSENT
    known, found = _known.get(str(path), (None, ""))
    if known == before:
        return found
    try:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ABSENT
    if now - before.changed_ns > _SETTLED_NS:
        _known[str(path)] = before, found
    return found


def path_hash(path: Path) -> str:
    """That of a file, or of the names and contents of all files in a folder."""
    if not path.is_dir():
        return file_hash(path)
    return digest({name: file_hash(file) for name, file in files_in(path).items()})


def files_in(folder: Path) -> dict[str, Path]:
    """At any depth, by their paths from the folder. Hidden ones, such as a workspace, are not."""
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = (name for name in folders if not is_hidden(name))
        paths += (Path(parent, name) for name in names if not is_hidden(name))
    return {path.relative_to(folder).as_posix(): path for path in sorted(paths) if path.is_file()}


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


@contextmanager
def cached_in(file: Path) -> Iterator[None]:
    """Shares the hashes with other commands. A cache that cannot be used only costs time."""
    stored = {}
    with suppress(OSError, ValueError, TypeError):
        stored = {path: (Stamp(*at), found) for path, at, found in json.loads(file.read_bytes())}
    _known.update(stored | _known)
    before = dict(_known)
    yield
    if _known != before:
        rows = [
            (path, at, found) for path, (at, found) in dict(_known).items() if stamp(path) == at
        ]
        partial = file.with_name(f".{uuid.uuid4().hex}.part")
        with suppress(OSError):
            partial.write_text(json.dumps(rows), encoding="utf-8")
            partial.replace(file)
