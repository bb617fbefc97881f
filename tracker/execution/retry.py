"""Waiting out a database that restarts in mid-study."""

import logging
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from tracker.store.database import DatabaseDown

logger = logging.getLogger(__name__)

RETRY_SECONDS = 300.0

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def retry(
    request: Callable[Arguments, Answer], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Answer:
    """Repeats a request that is safe to repeat, while the database is down."""
    deadline = None
    while True:
        try:
            return request(*args, **kwargs)
        except DatabaseDown as error:
            if deadline is None:
                deadline = time.monotonic() + RETRY_SECONDS
                logger.warning("%s Trying again for up to %g minutes.", error, RETRY_SECONDS / 60)
            elif time.monotonic() > deadline:
                raise
            time.sleep(0.5)
