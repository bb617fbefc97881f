"""The built-in problems: each is a folder of `tracker/papers` with a study and a `PROBLEM`."""

from importlib import import_module
from pathlib import Path

from tracker.problem import Problem

_PAPERS = Path(__file__).parent.parent / "papers"


def builtin_names() -> list[str]:
    return sorted(path.parent.name for path in _PAPERS.glob("*/study.toml"))


def builtin_study(name: str) -> Path:
    return _PAPERS / name / "study.toml"


def builtin_problem(name: str) -> Problem:
    return import_module(f"tracker.papers.{name}").PROBLEM
