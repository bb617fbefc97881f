"""Running a user's files as a private package.

Two studies may each have a `helpers.py`, and a worker may not have the files on its disk. So the
modules are made from the gathered sources, under a name of their own, and their `import`
statements are pointed there. `sys.path` is left alone.
"""

import builtins
import linecache
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import decode_source, spec_from_file_location
from tempfile import TemporaryDirectory
from threading import Lock
from types import ModuleType
from typing import Any

from tracker.studies.model_files import ModelFiles

_installed: set[str] = set()
_lock = Lock()


def import_model(files: ModelFiles, package: str) -> ModuleType:
    """The model file's module. It is run once in a process for each name of `package`."""
    with _lock:
        if package not in _installed:
            sys.meta_path.insert(0, _PrivatePackage(files, package))
            _installed.add(package)
    return import_module(f"{package}.{files.entry}")


@cache
def _scratch_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tracker-")


def _print(*values: object, file: Any = None, **options: Any) -> None:
    """What a model prints goes to stderr, where it cannot spoil a command's results."""
    print(*values, file=file or sys.stderr, **options)


class _PrivatePackage(MetaPathFinder, Loader):
    def __init__(self, files: ModelFiles, package: str) -> None:
        self.package = package
        self.modules = {f"{package}.{name}": module for name, module in files.modules.items()}
        self.roots = {name: f"{package}.{full}" for name, full in files.roots.items()}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == self.package:
            return ModuleSpec(name, self, is_package=True)
        module = self.modules.get(name)
        if module is None:
            return None
        return spec_from_file_location(
            name,
            module.path,
            loader=ExtensionFileLoader(name, module.path) if module.source is None else self,
            submodule_search_locations=[] if module.is_package else None,
        )

    def exec_module(self, module: ModuleType) -> None:
        file = self.modules.get(module.__name__)
        if file and file.source:
            lines = decode_source(file.source).splitlines(keepends=True)
            linecache.cache[file.path] = (len(file.source), None, lines, file.path)  # tracebacks
            replaced = {"__import__": self._import, "print": _print}
            vars(module)["__builtins__"] = vars(builtins) | replaced
            exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in self.roots:
            module = builtins.__import__(name, globals, locals, fromlist, level)
            if top == "numba" and not level:
                # Its cache records modules' names, which here hold for one process only.
                sys.modules[top].config.CACHE_DIR = _scratch_folder().name
            return module
        module = builtins.__import__(self.roots[top] + name.removeprefix(top), fromlist=fromlist)
        return module if fromlist else sys.modules[self.roots[top]]
