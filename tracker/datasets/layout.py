"""The keys of a `[dataset]` table that say how a file is written."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator

from tracker.validation import validate


class Layout(BaseModel):
    """Rows are numbered as the file's lines, or a spreadsheet's rows, from 1.

    Attributes:
        columns: the problem's name for a column → the file's.
        header: the row that names the columns.
        names: the columns' names, for a file with no header.
        skip: rows to leave out, such as one of units.
        ragged: rows may lack cells at their end, which then count as missing.
        allow_missing: a user's own model gets missing values as NaN, where they would be refused.
        text: columns that stay text though they look like numbers.
        comment: what a comment line starts with; "" for no comments.
    """

    model_config = ConfigDict(frozen=True)

    columns: dict[str, str] = {}
    separator: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None
    decimal: Literal[".", ","] = "."
    thousands: Literal["", ",", ".", " ", "'"] = ""
    encoding: str = "utf-8"
    header: PositiveInt | None = None
    names: list[str] | None = None
    skip: frozenset[PositiveInt] = frozenset()
    ragged: bool = False
    allow_missing: bool = False
    text: list[str] = []
    comment: str = "#"
    sheet: str | None = None

    @field_validator("thousands")
    @classmethod
    def _differs_from_decimal(cls, value: str, info: Any) -> str:
        if value == info.data.get("decimal"):
            raise ValueError("it is the decimal mark too; set `decimal`")
        return value

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, value: str) -> str:
        try:
            "a".encode(value)
        except LookupError:
            raise ValueError('name an encoding, such as "cp1252" or "utf-16"') from None
        return value

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Layout":
        """The layout among a dataset's options, whose other keys are the problem's."""
        given = {key: options[key] for key in cls.model_fields if key in options}
        return validate(cls, given, "dataset.")
