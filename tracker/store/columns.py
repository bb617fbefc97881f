"""Column types and a clock that behave alike on SQLite and PostgreSQL."""

import json
import math
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles


class Json(sa.TypeDecorator[Any]):
    """JSON kept as text, as PostgreSQL's own JSON types refuse NaN and infinities."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return json.dumps(value, default=lambda array: array.tolist())

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return json.loads(value)


class OptionalJson(Json):
    """JSON, or NULL for None."""

    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else super().process_bind_param(value, dialect)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


class Real(sa.TypeDecorator[float]):
    """A double. NaN is stored as NULL, which is what SQLite makes of it anyway."""

    impl = sa.Double
    cache_ok = True

    def process_bind_param(self, value: float | None, dialect: sa.Dialect) -> float | None:
        return None if value is None or math.isnan(value) else float(value)


class Words(sa.TypeDecorator[str]):
    """Any text. PostgreSQL refuses NUL, and both databases refuse lone surrogates."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class Moment(sa.TypeDecorator[datetime]):
    """A time, stored in UTC. One with no zone is taken as UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value and value.tzinfo else value

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Clock(sa.FunctionElement[float]):
    """Unix time at the database. Leases use it, as the drivers' own clocks may disagree."""

    type = sa.Double()
    inherit_cache = True


@compiles(Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "extract(epoch from clock_timestamp())"


def now() -> datetime:
    return datetime.now(UTC)
