"""Keeps passwords out of whatever is printed or stored."""

import os
import re
from urllib.parse import quote, quote_plus, unquote

# Greedy up to the last "@", as people forget to escape an "@" or a "/" in a password.
_IN_TEXT = (r"(://[^\s:/]*:)\S+(?=@)", r"""(password=)(?:'[^']*'|"[^"]*"|[^\s&'"]+)""")
# Where an address is known whole, it needs no scheme, and its password may hold anything.
_IN_ADDRESS = (r"^(?:[^:]*://)?+[^:]*:(.+)@", r"password=([^&]+)")
_ADDRESSES = ("TRACKER_DATABASE_URL", "MLFLOW_TRACKING_URI")
_SECRETS = ("PGPASSWORD", "MLFLOW_TRACKING_PASSWORD", "MLFLOW_TRACKING_TOKEN")
_LONGEST_WORD = 20


def redact(text: str) -> str:
    """`text` with *** for passwords: those in addresses, and those that the environment holds.

    A password that could be an ordinary word or number is hidden only where a password stands.
    To blank it in a sentence would give it away.
    """
    for secret in sorted(_secrets(), key=len, reverse=True):
        spelled = re.escape(secret)
        places = [rf"(?<=:){spelled}(?=@)", rf"(?<=password=){spelled}(?![^\s&'\"])"]
        if not _is_ordinary(secret):
            places.append(rf"(?<!\w){spelled}(?!\w)")
        text = re.sub("|".join(places), "***", text)
    for pattern in _IN_TEXT:
        text = re.sub(pattern, r"\1***", text, flags=re.IGNORECASE)
    return text


def _secrets() -> set[str]:
    """Each in every spelling that a library may give it."""
    found = {os.environ.get(name, "") for name in _SECRETS}
    for address in (os.environ.get(name, "") for name in _ADDRESSES):
        for pattern in _IN_ADDRESS:
            found.update(re.findall(pattern, address, re.IGNORECASE | re.DOTALL))
    found |= set(map(unquote, found))
    escaped = {escape(s, errors="replace") for s in found for escape in (quote, quote_plus)}
    return (found | escaped | {repr(secret)[1:-1] for secret in found}) - {""}


def _is_ordinary(secret: str) -> bool:
    words_or_number = re.fullmatch(r"(?:[^\W\d]|[ '-])+|[\W\d]+", secret)
    return len(secret) <= _LONGEST_WORD and words_or_number is not None
