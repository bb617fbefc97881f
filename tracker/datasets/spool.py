"""Bytes that wait on disk, so that a plan need not hold every dataset in memory."""

import uuid
import weakref
from collections.abc import Callable
from typing import Any

from tracker import scratch

_HELD_IN_MEMORY = 10_000  # A file would cost more than it saves.


class Spool:
    """It pickles with its content, for a worker that shares no disk."""

    def __init__(self, content: bytes, to_disk: bool = True) -> None:
        self.read: Callable[[], bytes] = lambda: content
        if to_disk and len(content) > _HELD_IN_MEMORY:
            path = scratch.folder() / uuid.uuid4().hex
            path.write_bytes(content)
            self.read = path.read_bytes
            weakref.finalize(self, path.unlink, missing_ok=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (self.read(), False)
