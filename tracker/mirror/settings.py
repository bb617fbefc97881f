"""MLflow takes its settings from the process, which may be a user's notebook. Ours are lent."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TIMEOUT_SECONDS = 10

_FORCED = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_CONFIGURE_LOGGING": "false",  # Or its import replaces SQLAlchemy's log handlers too.
}
_DEFAULTS = {
    # With MLflow's own values, one call to a server that is down blocks for four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": str(TIMEOUT_SECONDS),
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_LOGGERS = ("mlflow", "alembic")

_lock = threading.Lock()
_undoings: list[Callable[[], None]] = []


def apply() -> Callable[[], None]:
    """Must come before MLflow is imported or used. Gives the function that undoes it."""
    ours = {name: value for name, value in _DEFAULTS.items() if name not in os.environ} | _FORCED
    variables = {name: os.environ.get(name) for name in ours}
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    os.environ.update(ours)
    for logger in levels:
        logger.setLevel(logging.CRITICAL)

    def undo() -> None:
        for logger, level in levels.items():
            logger.setLevel(level)
        for name, value in variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    return undo


@contextmanager
def lent() -> Iterator[None]:
    """Our settings, until the last thread that needs them is done."""
    with _lock:
        _undoings.append(apply())
    try:
        yield
    finally:
        with _lock:
            _undoings.pop()()  # The latest, whichever thread made it: the first holds the user's.
