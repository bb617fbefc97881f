"""Keeps passwords out of whatever is printed or stored."""

import os
import re
from urllib.parse import unquote

# Greedy up to the last "@", as people forget to escape an "@" or a "/" in a password.
_IN_ADDRESS = re.compile(r"(://[^\s:/]*:)(\S+)(@)")
_IN_OPTION = re.compile(r"(password=)([^\s&'\"]+)()", re.IGNORECASE)
_ADDRESSES = ("TRACKER_DATABASE_URL", "MLFLOW_TRACKING_URI")
_SECRETS = ("PGPASSWORD", "MLFLOW_TRACKING_PASSWORD", "MLFLOW_TRACKING_TOKEN")


def redact(text: str) -> str:
    """`text` with *** for passwords in addresses, and for those that the environment holds."""
    for secret in sorted(_secrets(), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    for pattern in (_IN_ADDRESS, _IN_OPTION):
        text = pattern.sub(r"\1***\3", text)
    return text


def _secrets() -> set[str]:
    found = {os.environ.get(name, "") for name in _SECRETS}
    for name in _ADDRESSES:
        for pattern in (_IN_ADDRESS, _IN_OPTION):
            for _, secret, _ in pattern.findall(os.environ.get(name, "")):
                found |= {secret, unquote(secret)}
    return found - {""}
