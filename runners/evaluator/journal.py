"""The likelihood calls that a run has made, kept so that none is made twice."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from runners.arrays import Array, Parameters

_KEY_BYTES = 16


@dataclass
class Journal:
    """ln L of each batch, by a digest of its exact draws. It only ever saves calls.

    Attributes:
        unused: what an earlier process left, until this one asks for it.
        used: what this process has asked for, whether found or computed.
    """

    unused: dict[bytes, Array] = field(default_factory=dict)
    used: dict[bytes, Array] = field(default_factory=dict)

    def find(self, key: bytes) -> Array | None:
        if key in self.unused:
            self.used[key] = self.unused.pop(key)
        return self.used.get(key)

    def reopened(self) -> "Journal":
        """A copy, for a process that has yet to ask for any."""
        return Journal(self.unused | self.used)

    def to_arrays(self) -> list[Array]:
        """The keys, each one's number of values, and all the values."""
        entries = self.unused | self.used
        keys = np.frombuffer(b"".join(entries), np.uint8).reshape(-1, _KEY_BYTES)
        sizes = np.array([len(values) for values in entries.values()], dtype=int)
        return [keys, sizes, np.concatenate([np.empty(0), *entries.values()])]

    @classmethod
    def from_arrays(cls, keys: Array, sizes: Array, values: Array) -> "Journal":
        parts = np.split(values, np.cumsum(sizes))
        return cls({key.tobytes(): part for key, part in zip(keys, parts, strict=False)})


def key_of(batch: Parameters, purpose: str) -> bytes:
    content = b"".join([purpose.encode(), *(values.tobytes() for values in batch.values())])
    return hashlib.blake2b(content, digest_size=_KEY_BYTES).digest()
