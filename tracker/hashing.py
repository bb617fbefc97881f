"""The one hash behind every identity."""

import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """SHA-256, in hexadecimal, of JSON values. The order of a mapping's keys does not count."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def by_value(value: Any) -> Any:
    """`value` with 1.0 written as 1, so that both hash alike."""
    if isinstance(value, dict):
        return {key: by_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [by_value(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
