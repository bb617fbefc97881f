"""A user's model file and the local files that it imports, gathered without running them."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path

from tracker.hashing import digest
from tracker.studies import syntax

# Never taken from beside the model: its `Model` must be ours.
_OURS = ("runners", "tracker")


@dataclass(frozen=True)
class Module:
    """`source` is None for a compiled extension, and empty for a folder with no __init__.py."""

    path: str
    source: bytes | None
    is_package: bool
    hash: str


@dataclass(frozen=True)
class ModelFiles:
    """Modules by dotted name, from the nearest folder above the model that is not a package.

    `roots` gives the full name of each module that is imported by a top-level name.
    """

    entry: str
    modules: dict[str, Module]
    roots: dict[str, str]

    def hash(self) -> str:
        """It does not depend on the name or the place of the model file."""
        imports = {
            n: m.hash for n, m in self.modules.items() if n != self.entry and m.source != b""
        }
        return digest(self.modules[self.entry].hash, imports)


def gather(path: Path) -> ModelFiles:
    """As for a script, a file beside the model comes before an installed one of its name."""
    base = path.parent
    while (base / "__init__.py").is_file() and base != base.parent:
        base = base.parent
    package = path.parent.relative_to(base).parts
    entry = ".".join([*package, path.stem.replace(".", "_")])
    files = ModelFiles(entry, {entry: _read(path, False)}, {})

    pending = [entry, *_add(files, base, package)]
    while pending:
        name = pending.pop()
        module = files.modules[name]
        own_package = name.split(".") if module.is_package else name.split(".")[:-1]
        for level, imported in syntax.imported_names(
            syntax.parse(module.source or b"", module.path)
        ):
            parts = tuple(imported.split("."))
            if level:
                pending += _add(files, base, (*own_package[: len(own_package) + 1 - level], *parts))
                continue
            for prefix in (package, ()):
                if _is_local(base.joinpath(*prefix), parts[0]):
                    files.roots[parts[0]] = ".".join([*prefix, parts[0]])
                    pending += _add(files, base, prefix + parts)
                    break
    return files


def _add(files: ModelFiles, base: Path, parts: tuple[str, ...]) -> Iterator[str]:
    """Add the modules along a dotted name, as far as it names modules; yield the new ones."""
    for depth, part in enumerate(parts):
        folder, name = base.joinpath(*parts[:depth]), ".".join(parts[: depth + 1])
        if part == "*":  # A package's `__all__` may name any of its modules.
            for path in sorted(folder.glob("[!_]*.py")):
                yield from _add(files, base, (*parts[:depth], path.stem))
        if name not in files.modules and (module := _find(folder, part)):
            files.modules[name] = module
            yield name
        if name not in files.modules or not files.modules[name].is_package:
            return


def _is_local(folder: Path, name: str) -> bool:
    if name in _OURS or name in sys.builtin_module_names or not (module := _find(folder, name)):
        return False
    # A plain folder, such as data/, hides no installed module.
    installed = PathFinder.find_spec(name) if Path(module.path).is_dir() else None
    return installed is None or installed.origin is None


def _find(folder: Path, name: str) -> Module | None:
    if (folder / name / "__init__.py").is_file():
        return _read(folder / name / "__init__.py", True)
    for suffix in (*EXTENSION_SUFFIXES, ".py"):
        if (folder / (name + suffix)).is_file():
            return _read(folder / (name + suffix), False)
    return Module(str(folder / name), b"", True, "") if (folder / name).is_dir() else None


def _read(path: Path, is_package: bool) -> Module:
    content = path.read_bytes()
    if path.name.endswith(tuple(EXTENSION_SUFFIXES)):
        return Module(str(path), None, False, hashlib.sha256(content).hexdigest())
    return Module(
        str(path), content or b"\n", is_package, syntax.tree_hash(syntax.parse(content, path))
    )
