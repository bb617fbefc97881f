"""Keeps passwords out of whatever is printed or stored."""

import os
import re
from urllib.parse import quote, quote_plus, unquote, unquote_plus

# Greedy up to the last "@", as people forget to escape an "@" or a "/" in a password.
_IN_TEXT = (r"(://[^\s:/]*:)\S+(?=@)", r"""(password=)(?:'[^']*'|"[^"]*"|[^\s&'"]+)""")
# Where an address is known whole, it needs no scheme, and its password may hold anything.
_IN_ADDRESS = (r"^(?:[^:]*://)?+[^:]*:(.+)@", r"password=([^&]+)")
_ADDRESSES = ("TRACKER_DATABASE_URL", "MLFLOW_TRACKING_URI")
_SECRETS = ("PGPASSWORD", "MLFLOW_TRACKING_PASSWORD", "MLFLOW_TRACKING_TOKEN")
# An option, a variable, a mapping's key or an HTTP header, up to where its value starts.
_LABEL = r"""(?i:(?:password|passwd|pwd|token)['"]?\]? *[=:] *|--(?:password|token) +|bearer +)"""
# Words and numbers, as in king2012_v2.csv, with no letter straight after a digit
_ORDINARY = r"(?:[^\W\d]|[ ./-]|\d++(?![^\W_]))*+"


def redact(text: str) -> str:
    """`text` with *** wherever a password stands: in an address, an option or a variable.

    A password that could be a word, a name or a number is left alone elsewhere, since a blank in
    ordinary text would give it away. Any other is hidden wherever it appears.
    """
    for plain in sorted(_secrets(), key=len, reverse=True):
        if not re.fullmatch(_ORDINARY, unquote_plus(plain)):
            text = text.replace(plain, "***")
        secret = re.escape(plain)
        text = re.sub(rf"(?<=:){secret}(?=@)", "***", text)
        text = re.sub(rf"""({_LABEL}['"]?){secret}(?!\w)""", r"\1***", text)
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
