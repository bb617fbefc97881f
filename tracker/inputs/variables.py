"""Environment variables as the user set them, and hashes that do not give their values away."""

import hashlib
import os
import secrets
from functools import lru_cache

THREAD_COUNTS = tuple(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR"))
SET_FOR_WORKERS = (*THREAD_COUNTS, "PYTHONPATH")
"""A pool gives its workers other values of these, so they can be no part of an identity."""

_SALT = secrets.token_hex(8)
_ROUNDS = 20_000  # A variable may hold a password, so a guess should be costly.

# Name → the user's value, and the one that a model put in its place.
_replaced: dict[str, tuple[str | None, str | None]] = {}


def given(name: str) -> str | None:
    """What a model sets is not its input, though it stays in the process."""
    value = os.environ.get(name)
    own, models = _replaced.get(name, (value, value))
    return own if value == models else value


def all_given() -> dict[str, str]:
    values = {name: given(name) for name in (*os.environ, *_replaced)}
    return {name: value for name, value in values.items() if value is not None}


def note_replacement(name: str, value: str | None) -> None:
    _replaced[name] = given(name), value


def salted(value: str | None, like: str = "") -> str:
    """`SALT:HASH`, with the salt of the hash that it is to be compared with, or a new one."""
    return _salted(value, like.partition(":")[0] or _SALT)


@lru_cache(maxsize=1024)
def _salted(value: str | None, salt: str) -> str:
    found = hashlib.pbkdf2_hmac("sha256", ascii(value).encode(), salt.encode(), _ROUNDS)
    return f"{salt}:{found.hex()}"
