"""The built-in studies and problems: a folder of `tracker/papers` holds a study, and where it
is a package, the `PROBLEM` of its name."""

from importlib import import_module
from pathlib import Path

from tracker.problem import Problem

_PAPERS = Path(__file__).parent.parent / "papers"


def builtin_names() -> list[str]:
    return sorted(path.parent.name for path in _PAPERS.glob("*/study.toml"))


def builtin_problem_names() -> list[str]:
    return [name for name in builtin_names() if (_PAPERS / name / "__init__.py").is_file()]


def builtin_study(name: str) -> Path:
    return _PAPERS / name / "study.toml"


def builtin_problem(name: str) -> Problem:
    return import_module(f"tracker.papers.{name}").PROBLEM
