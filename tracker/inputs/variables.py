"""Environment variables as the user set them, and hashes that do not give their values away."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

THREAD_COUNTS = tuple(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR"))
SET_FOR_WORKERS = (*THREAD_COUNTS, "PYTHONPATH")
"""A pool gives its workers other values of these, so they can be no part of an identity."""

_SALT = secrets.token_hex(8)
_ROUNDS = 20_000  # A variable may hold a password, so a guess should be costly.

_replaced: dict[str, str | None] = {}
"""The user's own values of those that the running model has set."""


def given(name: str) -> str | None:
    """What a model sets is not its input."""
    return _replaced.get(name, os.environ.get(name))


def note_replacement(name: str) -> None:
    _replaced[name] = given(name)


@contextmanager
def replaced_by(own: dict[str, str | None]) -> Iterator[None]:
    """Sets a model's own values for a while. `own` gains any more that it sets."""
    outer = dict(_replaced)
    _replaced.clear()
    for name, value in own.items():
        note_replacement(name)
        _set(name, value)
    try:
        yield
    finally:
        for name, value in dict(_replaced).items():
            own[name] = os.environ.get(name)
            _set(name, value)
        _replaced.clear()
        _replaced.update(outer)


def _set(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def salted(value: str | None, like: str = "") -> str:
    """`SALT:HASH`, with the salt of the hash that it is to be compared with, or a new one."""
    return _salted(value, like.partition(":")[0] or _SALT)


@lru_cache(maxsize=1024)
def _salted(value: str | None, salt: str) -> str:
    found = hashlib.pbkdf2_hmac("sha256", ascii(value).encode(), salt.encode(), _ROUNDS)
    return f"{salt}:{found.hex()}"
