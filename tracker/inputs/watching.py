"""Seeing what a user's code opens, lists and asks of the file system and the environment."""

import os
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, update_wrapper
from pathlib import Path
from types import FrameType
from typing import Any

from tracker import scratch
from tracker.inputs import variables
from tracker.inputs.hashes import is_hidden
from tracker.inputs.isolation import Finder, Isolation
from tracker.inputs.libraries import is_installed
from tracker.inputs.readers import follow_threads, is_users, reader
from tracker.inputs.reads import Reads

_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
# These only pass on a request for a variable; any other library asks for its own sake.
_GO_BETWEENS = ("os", "collections.abc", "posixpath", "ntpath", "string", "copy", __name__)
_PATH_GO_BETWEENS = ("os", "posixpath", "ntpath", "genericpath", "pathlib", "glob")

_busy = threading.local()


@cache
def start() -> None:
    """An audit hook cannot be removed, so all this is done once, for the first model."""
    sys.addaudithook(_audit)
    os.environ.__class__ = _WatchedEnvironment
    sys.meta_path.insert(0, Finder())
    for name in ("stat", "lstat", "readlink", "access"):
        setattr(os, name, _WatchedQuestion(getattr(os, name)))
    follow_threads()


@contextmanager
def _unwatched() -> Iterator[None]:
    _busy.now = True
    try:
        yield
    finally:
        _busy.now = False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS:
        _note(_EVENTS[event], sys._getframe().f_back, *arguments)


def _note(record: Callable[..., None], caller: FrameType | None, *arguments: Any) -> None:
    if not getattr(_busy, "now", False) and (reads := reader(caller)):
        # What cannot be a path fails in the caller's own call, with the usual message.
        with _unwatched(), suppress(TypeError, ValueError, OSError):
            record(reads, caller, *arguments)


def _absolute(path: Any) -> str | None:
    """None for a file that is not the user's."""
    found = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 - it is quicker, and drops "..".
    ours = scratch.holds(found) or "__pycache__" in found
    return None if ours or is_installed(found) else found


def _is_importing(caller: FrameType) -> bool:
    return caller.f_code.co_filename.startswith("<frozen importlib")


def _relative(reads: Reads, path: Any) -> str:
    """Empty unless it starts from the user's current folder, not from one that a model chose."""
    text = os.fsdecode(path)
    return "" if Path(text).is_absolute() or Path.cwd() != reads.start else text


def _read(reads: Reads, caller: FrameType, path: Any, *_: Any) -> None:
    if (found := _absolute(path)) and not Path(found).is_dir():
        reads.read_file(found, _relative(reads, path))


def _seek(reads: Reads, caller: FrameType, path: Any) -> None:
    """A library may look for the user's file, but folders and hidden files are its own affair."""
    if found := _absolute(path):
        asker = caller
        while asker.f_back and _package_of(asker) in _PATH_GO_BETWEENS:
            asker = asker.f_back
        if is_users(asker) or not (is_hidden(Path(found).name) or Path(found).is_dir()):
            reads.seek(found, _relative(reads, path))


def _package_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def _write(reads: Reads, caller: FrameType, path: Any) -> None:
    if found := _absolute(path):
        reads.written.add(found)


def _open(reads: Reads, caller: FrameType, path: Any, mode: Any, flags: int) -> None:
    if _is_importing(caller):  # `Finder` records modules.
        return
    if flags & _WRITING:
        _write(reads, caller, path)
    else:
        _read(reads, caller, path)


def _list(reads: Reads, caller: FrameType, path: Any) -> None:
    if not _is_importing(caller) and (found := _absolute(path or ".")):
        reads.folders.add((found, _relative(reads, path or ".")))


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


def _asker() -> Reads | None:
    """The record of the user's code, if it is that code itself which uses the environment."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
        if frame.f_code.co_name == "expanduser":  # Another home is only a reason to probe.
            if reads := reader(frame):
                reads.asked_for_home = True
            return None
        frame = frame.f_back
    return reader(frame) if frame and is_users(frame) else None


class _WatchedEnvironment(os._Environ):
    """`os.environ` has no audit event for reading. This changes nothing that it does."""

    def __getitem__(self, name: str) -> str:
        if reads := _asker():
            reads.read_variable(name)
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        if reads := _asker():
            reads.read_all_variables()
        return super().__iter__()

    def __setitem__(self, name: str, value: str) -> None:
        if Isolation.active and reader(sys._getframe()):
            variables.note_replacement(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if Isolation.active and reader(sys._getframe()):
            variables.note_replacement(name)
        super().__delitem__(name)


class _WatchedQuestion:
    """`os.stat` or its like, which has no audit event. As a builtin does, it binds to no class."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)
        self.__module__ = os.__name__
        for able in (
            os.supports_dir_fd,
            os.supports_effective_ids,
            os.supports_fd,
            os.supports_follow_symlinks,
        ):
            if function in able:
                able.add(self)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            _note(_seek, sys._getframe().f_back, arguments[0] if arguments else options.get("path"))
        return self._function(*arguments, **options)

    def __reduce__(self) -> str:
        return self._function.__name__
