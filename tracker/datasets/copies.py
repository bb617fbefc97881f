"""A dataset's files on this machine. A model gets copies, which no edit can change under it."""

import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from tracker import scratch
from tracker.hashing import digest


def local_copy(name: str, files: Mapping[str, str], blob: Callable[[str], bytes]) -> Path:
    """`files` gives the SHA-256 of each file in a folder, or under "" that of a lone file."""
    home = scratch.folder() / digest(name, files)
    for relative, sha256 in files.items():
        path = home / name / relative
        # The names may come from someone else's archive.
        if ".." in path.parts or home not in path.parents:
            raise ValueError(f"{name}/{relative} is not a plain file name")
        if not path.is_file():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = home / uuid.uuid4().hex  # Another worker may be making the same copy.
            partial.write_bytes(blob(sha256))
            partial.chmod(0o444)
            partial.replace(path)
    return home / name
