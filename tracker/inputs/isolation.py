"""The modules, `sys.path`, variables and current folder of one import of a user's code.

They are put in place for each call of that code, and taken out after it. So no model sees what
another model or a notebook has left behind, and the notebook keeps its own.
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from tracker.inputs import variables
from tracker.inputs.libraries import is_installed, is_installed_module
from tracker.inputs.reads import MARK, Reads

PRIVATE = "_model_"
"""How the name of a package starts that is made of a model's own files."""

_ONE_AT_A_TIME = threading.RLock()


class Isolation:
    """`finder` is asked first for each module, and `reads` is the record of its code."""

    active: "Isolation | None" = None

    def __init__(self, reads: Reads, finder: MetaPathFinder) -> None:
        self.reads, self.finder = reads, finder
        self._path, self._folder = list(sys.path), ""
        self._variables: dict[str, str | None] = {}
        self._modules: dict[str, ModuleType] = {}
        self._foreign: list[str] = []
        self._counted = 0
        PathFinder.invalidate_caches()  # A relative entry of the path may now mean another folder.

    @contextmanager
    def entered(self) -> Iterator[None]:
        if Isolation.active is self:  # As on a thread that the model waits for.
            yield
            return
        with _ONE_AT_A_TIME, ExitStack() as stack:
            stack.callback(setattr, Isolation, "active", Isolation.active)
            stack.enter_context(self._own_modules())
            stack.enter_context(self._own_folder())
            stack.enter_context(variables.replaced_by(self._variables))
            Isolation.active = self
            yield

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        # A likelihood is called often, so modules are gone through only if their number changes.
        if len(sys.modules) != self._counted:
            self._foreign = _users_modules()
        foreign, path = _take_out(self._foreign), sys.path
        sys.modules.update(self._modules)
        sys.path, count = self._path, len(sys.modules)
        try:
            yield
        finally:
            grown = len(sys.modules) != count
            self._modules = _take_out(_users_modules() if grown else list(self._modules))
            self._path, sys.path = sys.path, path
            sys.modules.update(foreign)
            self._counted = len(sys.modules)
            if grown:  # A library stays imported, and may have added a folder of its own.
                added = (each for each in map(str, self._path) if each not in path)
                path += [each for each in added if is_installed(os.path.dirname(each))]  # noqa: PTH120

    @contextmanager
    def _own_folder(self) -> Iterator[None]:
        start = os.getcwd()  # noqa: PTH109
        if self._folder:
            os.chdir(self._folder)
        try:
            yield
        finally:
            now = ""
            with suppress(OSError):  # It may have been a temporary one.
                now = os.getcwd()  # noqa: PTH109
            self._folder = "" if now == start else now
            if now != start:
                os.chdir(start)


class Finder(MetaPathFinder):
    """While a model runs, it has the user's modules on `sys.path` recorded and read from source."""

    def __init__(self) -> None:
        self._asking: set[str] = set()  # Another finder may ask all the others too.

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if (active := Isolation.active) is None or name in self._asking:
            return None
        if spec := active.finder.find_spec(name, path, target):
            return spec
        self._asking.add(name)
        try:
            finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self._asking.discard(name)
        if spec and spec.has_location and spec.origin and not is_installed_module(spec.origin):
            active.reads.read_file(os.path.abspath(spec.origin))  # noqa: PTH100
            if type(spec.loader) is SourceFileLoader:
                spec.loader = _FromSource(name, spec.origin)
        return spec


class _FromSource(SourceFileLoader):
    """Python would take a .pyc for current after an edit of the same size in the same second."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[MARK] = Isolation.active and Isolation.active.reads
        super().exec_module(module)


def _users_modules() -> list[str]:
    modules = sys.modules.copy()
    tops = {name for name, module in modules.items() if "." not in name and _is_users(name, module)}
    return [name for name in modules if name.partition(".")[0] in tops]


def _is_users(name: str, module: object) -> bool:
    if name in ("__main__", "__mp_main__") or not issubclass(type(module), ModuleType):
        return False
    found = object.__getattribute__(module, "__dict__")  # Any other way would wake a lazy module.
    file = found.get("__file__")
    places = [file] if file else [f"{folder}{os.sep}" for folder in found.get("__path__") or ()]
    return name.startswith(PRIVATE) or not all(map(is_installed_module, map(str, places)))


def _take_out(names: Sequence[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}
