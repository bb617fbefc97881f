"""Where a problem's code comes from, in a form that can be sent to a worker."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from tracker.errors import TrackerError, unknown
from tracker.hashing import digest
from tracker.problem import Problem
from tracker.studies import syntax
from tracker.studies.builtin import builtin_problem, builtin_problem_names
from tracker.studies.importing import import_model
from tracker.studies.model_files import ModelFiles, gather


@dataclass(frozen=True)
class ProblemSource:
    """`reference` is a built-in problem's name, or "FILE:NAME" for a user's, with its `files`."""

    reference: str
    model_hash: str
    files: ModelFiles | None = field(default=None, compare=False, repr=False)
    # New at each finding, so that a notebook or a lasting worker runs the files afresh.
    package: str = field(default_factory=lambda: f"_model_{uuid4().hex}", compare=False, repr=False)

    @property
    def path(self) -> Path | None:
        return Path(self.files.modules[self.files.entry].path) if self.files else None

    @property
    def words(self) -> syntax.Words:
        """Those in a user's files; none for a built-in problem, which declares its names."""
        modules = self.files.modules.values() if self.files else ()
        return syntax.words(syntax.parse(each.source or b"", each.path) for each in modules)

    def load(self) -> Problem:
        if self.files is None:
            problem = builtin_problem(self.reference)
            if _builtin_hash(self.reference, problem) != self.model_hash:
                raise TrackerError(
                    f"This machine has another version of the problem '{self.reference}'. "
                    "Install the same release of evidence-tracker on every worker."
                )
            return problem
        try:
            module = import_model(self.files, self.package)
        except (Exception, SystemExit) as error:
            raise TrackerError(f"{self.path} could not be loaded: {describe(error)}") from error
        name = self.reference.rpartition(":")[2]
        if not hasattr(module, name):
            defined = (k for k, v in vars(module).items() if callable(v) or isinstance(v, Problem))
            raise TrackerError(f"{self.path}: {unknown('function', name, defined)}")
        found = getattr(module, name)
        if not (isinstance(found, Problem) or callable(found)):
            raise TrackerError(f"{self.reference} must be a function that returns a Model.")
        return found if isinstance(found, Problem) else Problem(found)


def find_source(reference: str, folder: Path) -> ProblemSource:
    """The source of a study's `problem`; a file is taken from `folder`, and is not run."""
    if reference in builtin_problem_names():
        return ProblemSource(reference, _builtin_hash(reference, builtin_problem(reference)))
    file, colon, name = reference.rpartition(":")
    if not (colon and name.isidentifier()):
        raise TrackerError(
            f"{unknown('problem', reference, builtin_problem_names())} For your own, give a "
            'file and a function in it, as in problem = "models.py:build".'
        )
    path = (folder / Path(file).expanduser()).resolve()
    if not path.is_file():
        beside = sorted(each.name for each in path.parent.glob("*.py"))
        raise TrackerError(f"{path.parent}: {unknown('model file', path.name, beside)}")
    files = gather(path)
    return ProblemSource(reference, digest(files.hash(), name), files)


def _builtin_hash(name: str, problem: Problem) -> str:
    return digest(name, problem.version)


def describe(error: BaseException) -> str:
    """An exception from a user's code, with the last line of theirs that it passed."""
    where = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith("_model_"):
            where = f" ({Path(frame.f_code.co_filename).name}, line {line})"
    return f"{type(error).__name__}: {error}{where}"
