"""Seeing what a user's code opens, lists and asks of the environment.

Python's audit events give the files. Each goes to the record of the user's code that is on the
stack, so other threads and the rest of the program are never mistaken for a model.
"""

import os
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from tracker import scratch
from tracker.inputs import variables
from tracker.inputs.libraries import is_installed, is_installed_module
from tracker.inputs.reads import Reads

MARK = "__reads__"
"""The global under which a module of the user's holds its `Reads`."""

_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
# These only pass on a request for a variable; any other library asks for its own sake.
_GO_BETWEENS = ("os", "collections.abc", "posixpath", "ntpath", "string", "copy", __name__)

_busy = threading.local()
_on_path: dict[str, Reads] = {}
"""By top-level name, the records of the user's modules that are found through `sys.path`."""


def on_behalf(reads: Reads, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function that the user chose, but which may be a library's."""
    return function(*arguments)


@cache
def start() -> None:
    """An audit hook cannot be removed, so it is added once, when a user's model is first loaded."""
    sys.addaudithook(_audit)
    os.environ.__class__ = _WatchedEnvironment


def note_import(reads: Reads, top: str) -> None:
    """A module that is imported a second time opens no file, yet it is read all the same."""
    if top in reads.modules:
        return
    reads.modules.add(top)
    module = sys.modules.get(top)
    folders = (f"{folder}{os.sep}" for folder in getattr(module, "__path__", ()))
    places = [getattr(module, "__file__", None), *folders]
    if all(not isinstance(place, str) or is_installed_module(place) for place in places):
        return
    reads.inherited.add(own := _on_path.setdefault(top, Reads()))
    with _unwatched():
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == top and (file := getattr(module, "__file__", None)):
                own.read_file(file)


def forget_edited_modules() -> None:
    """Has Python import afresh those of the user's modules that read what has since changed."""
    for top, reads in list(_on_path.items()):
        if top != "__main__" and not reads.is_current():
            del _on_path[top]
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]


@contextmanager
def _unwatched() -> Iterator[None]:
    _busy.now = True
    try:
        yield
    finally:
        _busy.now = False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and not getattr(_busy, "now", False):
        caller = sys._getframe().f_back
        # What cannot be a path fails in the caller's own call, with the usual message.
        with _unwatched(), suppress(TypeError, ValueError, OSError):
            for reads in _readers(caller):
                _EVENTS[event](reads, caller, *arguments)


def _readers(frame: FrameType | None) -> list[Reads]:
    """The model's record, if a model is running, and those of its modules on `sys.path`."""
    tops: set[str] = set()
    while frame:
        is_agent = frame.f_code is on_behalf.__code__
        reads = frame.f_locals["reads"] if is_agent else frame.f_globals.get(MARK)
        if reads is not None:
            inherited = {_on_path.setdefault(top, Reads()) for top in tops}
            reads.inherited |= inherited
            return [reads, *inherited]
        if _is_users(frame):
            tops.add(frame.f_globals.get("__name__", "").partition(".")[0])
        elif frame.f_code.co_name == "<module>" and "__file__" in frame.f_globals:
            break  # A library reads its own settings, and only at its first import.
        frame = frame.f_back
    return []


def _is_users(frame: FrameType) -> bool:
    file = frame.f_globals.get("__file__")
    return MARK in frame.f_globals or (isinstance(file, str) and not is_installed_module(file))


def _absolute(path: Any) -> str | None:
    """None for a file that is not the user's."""
    found = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 - it is quicker, and drops "..".
    ours = scratch.holds(found) or "__pycache__" in found
    return None if ours or is_installed(found) else found


def _is_importing(caller: FrameType) -> bool:
    return caller.f_code.co_filename.startswith("<frozen importlib")


def _read(reads: Reads, caller: FrameType, path: Any, *_: Any) -> None:
    if (found := _absolute(path)) and not Path(found).is_dir():
        reads.read_file(found, "" if Path(os.fsdecode(path)).is_absolute() else os.fsdecode(path))


def _write(reads: Reads, caller: FrameType, path: Any) -> None:
    if found := _absolute(path):
        reads.written.add(found)


def _open(reads: Reads, caller: FrameType, path: Any, mode: Any, flags: int) -> None:
    if _is_importing(caller):
        source = source_from_cache(path) if path.endswith(".pyc") else path
        if not (flags & _WRITING or is_installed_module(source)):
            _read(reads, caller, source)
    elif flags & _WRITING:
        _write(reads, caller, path)
    else:
        _read(reads, caller, path)


def _list(reads: Reads, caller: FrameType, path: Any) -> None:
    if not _is_importing(caller) and (found := _absolute(path or ".")):
        reads.folders.add(found)


def _connect(reads: Reads, caller: FrameType, database: Any) -> None:
    _read_existing(reads, caller, os.fsdecode(database).removeprefix("file:").partition("?")[0])


def _read_existing(reads: Reads, caller: FrameType, path: Any) -> None:
    if os.path.isfile(path):  # noqa: PTH113 - it takes any text, however long.
        _read(reads, caller, path)


def _spawn(reads: Reads, caller: FrameType, command: Any, folder: Any = None) -> None:
    """What a program opens is out of sight, but the files that its command names are not."""
    words = [command] if isinstance(command, str | bytes | os.PathLike) else list(command)
    reads.start_subprocess()
    for word in map(os.fsdecode, words):
        for part in {word, *shlex.split(word)}:
            _read_existing(reads, caller, Path(folder or ".", part))


_EVENTS: dict[str, Callable[..., None]] = {
    "open": _open,
    "os.listdir": _list,
    "os.scandir": _list,
    "os.rename": lambda reads, caller, old, new, *_: _write(reads, caller, new),
    "sqlite3.connect": _connect,
    "ctypes.dlopen": _read_existing,
    "os.system": _spawn,
    "subprocess.Popen": lambda reads, caller, _, words, cwd, env: _spawn(reads, caller, words, cwd),
}


def _askers() -> list[Reads]:
    """The records of the user's code, if it is that code itself which uses the environment."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
        if frame.f_code.co_name == "expanduser":  # The file counts, wherever home is.
            return []
        frame = frame.f_back
    return _readers(frame) if frame and _is_users(frame) else []


class _WatchedEnvironment(os._Environ):
    """`os.environ` has no audit event for reading. This changes nothing that it does."""

    def __getitem__(self, name: str) -> str:
        for reads in _askers():
            reads.read_variable(name)
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        for reads in _askers():
            reads.read_all_variables()
        return super().__iter__()

    def __setitem__(self, name: str, value: str) -> None:
        if _readers(sys._getframe()):
            variables.note_replacement(name, value)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if _readers(sys._getframe()):
            variables.note_replacement(name, None)
        super().__delitem__(name)
