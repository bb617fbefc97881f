"""Whose record a read belongs in: that of the user's code which is on the stack, or which started
the thread or gave it the work. So the rest of the program is never mistaken for a model.
"""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from tracker.inputs.isolation import Isolation
from tracker.inputs.libraries import is_installed_module
from tracker.inputs.reads import MARK, Reads

_BOOKKEEPERS = (is_installed_module.__module__, Reads.__module__)

_starters: WeakKeyDictionary[threading.Thread, Reads] = WeakKeyDictionary()


def on_behalf(
    reads: Reads, function: Callable[..., Any], /, *arguments: Any, **options: Any
) -> Any:
    """Calls a function that the user chose, but which may be a library's."""
    return function(*arguments, **options)


def reader(frame: FrameType | None) -> Reads | None:
    while frame:
        code, names = frame.f_code, frame.f_globals
        if reads := frame.f_locals["reads"] if code is on_behalf.__code__ else names.get(MARK):
            return reads
        if names.get("__name__") in _BOOKKEEPERS:
            return None
        if code.co_name == "<module>" and "__file__" in names and not is_users(frame):
            return None  # A library reads its own settings, and only at its first import.
        if code.co_name == "_bootstrap" and names is vars(threading):
            # A library may keep the thread, and have it work for the next model.
            reads, active = _starters.get(frame.f_locals["self"]), Isolation.active
            return active.reads if reads and active else reads
        frame = frame.f_back
    return None


def is_users(frame: FrameType) -> bool:
    file = frame.f_globals.get("__file__")
    return MARK in frame.f_globals or (isinstance(file, str) and not is_installed_module(file))


def follow_threads() -> None:
    start = threading.Thread.start
    submit: Callable[..., Any] = ThreadPoolExecutor.submit

    @wraps(start)
    def watched_start(self: threading.Thread) -> None:
        if reads := reader(sys._getframe()):
            _starters[self] = reads
        start(self)

    @wraps(submit)
    def watched_submit(self: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
        if reads := reader(sys._getframe()):  # The pool's threads may be older than the model.
            function = partial(on_behalf, reads, function)
        return submit(self, function, *arguments, **options)

    threading.Thread.start = watched_start  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = watched_submit  # type: ignore[method-assign]
