"""Running a user's files as a private package.

Two studies may each have a `helpers.py`, and a worker may not have the files on its disk. So the
modules are made from the gathered sources, under a name of their own, and their `import`
statements are pointed there. `sys.path` is left alone.
"""

import builtins
import linecache
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import decode_source, spec_from_file_location
from types import ModuleType
from typing import Any
from uuid import uuid4

from tracker import scratch
from tracker.inputs import watching
from tracker.inputs.isolation import PRIVATE, Isolation
from tracker.inputs.reads import MARK, Reads
from tracker.studies.model_files import ModelFiles


def import_model(files: ModelFiles, reads: Reads) -> tuple[ModuleType, Isolation]:
    """The model file's module, run afresh. What its code reads, now or later, goes to `reads`."""
    watching.start()
    finder = _PrivatePackage(files, f"{PRIVATE}{uuid4().hex}", reads)
    with finder.isolation.entered():
        return import_module(f"{finder.package}.{files.entry}"), finder.isolation


def _print(*values: object, file: Any = None, **options: Any) -> None:
    """What a model prints goes to stderr, where it cannot spoil a command's results."""
    print(*values, file=file or sys.stderr, **options)


class _PrivatePackage(MetaPathFinder, Loader):
    def __init__(self, files: ModelFiles, package: str, reads: Reads) -> None:
        self.package, self.reads = package, reads
        self.isolation = Isolation(reads, self)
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
            vars(module)[MARK] = self.reads
            exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        with self.isolation.entered():  # A figure's function, say, is called outside it.
            top = name.partition(".")[0]
            if level or top not in self.roots:
                module = builtins.__import__(name, globals, locals, fromlist, level)
                if not level:
                    self.reads.modules.add(top)
                if top == "numba" and not level:
                    # Its cache records modules' names, which here hold for one import only.
                    sys.modules[top].config.CACHE_DIR = str(scratch.folder() / self.package)
                return module
            module = builtins.__import__(
                self.roots[top] + name.removeprefix(top), fromlist=fromlist
            )
            return module if fromlist else sys.modules[self.roots[top]]
