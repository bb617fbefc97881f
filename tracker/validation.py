"""Checking a table of settings against a pydantic model, with one plain message on failure."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tracker.errors import TrackerError, unknown

Schema = TypeVar("Schema", bound=BaseModel)


def validate(schema: type[Schema], values: Mapping[str, Any], where: str = "") -> Schema:
    """`values` as a `schema`. `where` goes before a key's name in messages, as in "sampler."."""
    valid = [field.alias or name for name, field in schema.model_fields.items()]
    for key in values:
        if key not in valid:
            raise unknown("key", where + key, (where + name for name in valid))
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = where + ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "missing":
            raise TrackerError(f"The key '{key}' is missing: add it.") from error
        why = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
        raise TrackerError(f"{key} = {first['input']!r:.80} is not valid: {why}.") from error
