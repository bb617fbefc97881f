"""Telling installed libraries from a user's files, and finding their versions."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path

from tracker.hashing import digest

_OURS = Path(__file__).parents[2]
_SYSTEM = ("/dev", "/etc", "/lib", "/lib64", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/lib64")
_PACKAGES = {"site-packages", "dist-packages"}
_COMPILED = "compiledir_"  # Where PyMC keeps the code that it makes, of every model alike
_FOLDERS = tuple(
    f"{folder}{os.sep}"
    for folder in (
        *_SYSTEM,
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "scripts")),
        Path(sysconfig.get_path("stdlib")).parent,
        *(_OURS / name for name in ("runners", "tracker")),
    )
)


@lru_cache(maxsize=4096)
def is_installed(path: str) -> bool:
    """Whether a file belongs to the system, to Python or to a library."""
    parts = path.split(os.sep)  # noqa: PTH206
    is_cached = any(part.startswith(_COMPILED) for part in parts)
    return is_cached or path.startswith(_FOLDERS) or not _PACKAGES.isdisjoint(parts)


def is_installed_module(path: str) -> bool:
    """Also true under a folder of `sys.path` that `pip install --target` has filled."""
    return is_installed(path) or path.startswith(_install_folders(tuple(sys.path)))


def installed_hash() -> str:
    """It changes when any library is installed, even again under the same version."""
    records = [path for folder in dict.fromkeys(sys.path) for path in _records(folder)]
    return digest(sys.version, sorted({(path.name, path.stat().st_mtime_ns) for path in records}))


def versions_behind(modules: Iterable[str]) -> dict[str, str]:
    """The version of each library that provides one of these top-level modules."""
    names = []
    for module in sorted(set(modules) - sys.stdlib_module_names - {"runners", "tracker"}):
        names += [module] if version_of(module) else _providers().get(module, [])
    return {name: version_of(name) for name in names}


def version_of(library: str) -> str:
    """Empty if it is not installed."""
    try:
        return metadata.version(library)
    except (metadata.PackageNotFoundError, ValueError):
        return ""


_providers = cache(metadata.packages_distributions)


@cache
def _install_folders(search_path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{folder}{os.sep}" for folder in search_path if _records(folder))


def _records(folder: str) -> list[Path]:
    return list(Path(folder).glob("*.dist-info")) if folder else []
