"""Connections and transactions, with the database's errors put into words."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tracker.errors import TrackerError
from tracker.passwords import redact

_EXAMPLE = "postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE"


class DatabaseDown(TrackerError):
    """The server does not answer. It may come back."""


class Store:
    """One database. `name` is its address, fit to print."""

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.name = redact(url.render_as_string())
        self.file: Path | None = None
        if url.drivername == "sqlite":
            self.file = Path(str(url.database)).resolve()
            self.name = str(self.file)
            # SQLite keeps its default rollback journal: WAL corrupts on network file systems.
            self.engine = sa.create_engine(
                url, connect_args={"timeout": 60, "isolation_level": None}, poolclass=sa.NullPool
            )
            sa.event.listen(self.engine, "begin", _begin_sqlite)
        else:
            self.engine = _postgresql_engine(url)

    @staticmethod
    def sqlite_url(file: Path) -> str:
        return sa.URL.create("sqlite", database=str(file)).render_as_string()

    def read(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction(writes=False)

    def write(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction(writes=True)

    def insert(self, table: sa.Table) -> Any:
        """An INSERT that takes `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}").insert(table)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sa.Connection]:
        try:
            with self.engine.execution_options(writes=writes).begin() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._explain(error) from None

    def _explain(self, error: sa.exc.DBAPIError) -> TrackerError:
        cause = redact(str(error.orig).strip().partition("\n")[0])
        if self.file:
            return TrackerError(
                f"Cannot use the database {self.name}: {cause}. Check that its disk has room, "
                "that you may write there, and that the file is a tracker database."
            )
        if isinstance(error, sa.exc.OperationalError) or error.connection_invalidated:
            return DatabaseDown(
                f"Cannot use the database {self.name}: {cause}. "
                "Check TRACKER_DATABASE_URL, and that the server is running."
            )
        return TrackerError(f"The database {self.name} refused a request: {cause}.")


def _parse(address: str) -> sa.URL:
    # The address is never quoted back: where it does not parse, its password cannot be found.
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    backend = url.get_backend_name()
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    # With a stray "@", part of the password would be taken for the host, and looked up.
    stray = address.count("@") > 1 + (url.username or "").count("@")
    if backend in ("postgresql", "postgres") and not stray:
        return url.set(drivername="postgresql+psycopg")
    raise TrackerError(
        f"TRACKER_DATABASE_URL must look like {_EXAMPLE}. In a password, write @ as %40."
    )


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    # A server that vanishes without a word must not hang the driver.
    patience = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}
    try:
        return sa.create_engine(url.set(query={**patience, **url.query}), pool_pre_ping=True)
    except ImportError:
        raise TrackerError(
            "PostgreSQL needs an extra: pip install 'evidence-tracker[postgres]'"
        ) from None


def _begin_sqlite(connection: sa.Connection) -> None:
    connection.exec_driver_sql("PRAGMA foreign_keys = ON")
    # A writer that began as a reader would fail at once, not wait, on meeting another writer.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
