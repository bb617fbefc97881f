"""The running record of what some code has read and written."""

import os
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from tracker.inputs import records, variables
from tracker.inputs.hashes import Stamp, file_hash, stamp
from tracker.inputs.records import Input, name_of

_CLOCK_TICK_NS = 10_000_000  # A file's times lag the clock by up to this.


@dataclass
class _File:
    """`relative` is the path from the current folder, if it was opened by that."""

    relative: str
    stamp: Stamp | None
    hash: str
    changed: bool = False


@dataclass(eq=False)
class Reads:
    """
    Attributes:
        folder: that of the model file.
        code: the files that are hashed as code, whose layout does not count.
        strings: the texts in the code, which may name variables in a copy of the environment.
        inherited: the records of the user's modules on `sys.path`, which outlive this one and
            may answer from what they read before.
    """

    folder: Path = Path()
    code: Collection[str] = ()
    strings: Collection[str] = ()
    files: dict[str, _File] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    variables: dict[str, str | None] = field(default_factory=dict)
    all_variables: bool = False
    modules: set[str] = field(default_factory=set)
    inherited: set["Reads"] = field(default_factory=set)
    first_subprocess_ns: int | None = None

    def __len__(self) -> int:
        return len(self.files) + len(self.written) + len(self.folders) + len(self.variables)

    def read_file(self, path: str, relative: str = "") -> None:
        now, seen = stamp(path), self.files.get(path)
        if seen:
            if now != seen.stamp and not seen.changed:
                seen.stamp, seen.changed = now, file_hash(path) != seen.hash
        elif now and now.changed_ns >= (self.first_subprocess_ns or float("inf")):
            self.written.add(path)
        elif path not in self.written and path not in self.code:
            self.files[path] = _File(relative, now, file_hash(path))

    def start_subprocess(self) -> None:
        self.first_subprocess_ns = self.first_subprocess_ns or time.time_ns() - _CLOCK_TICK_NS

    def read_variable(self, name: str) -> None:
        # A copy of the environment reads every variable, and most differ from shell to shell.
        wanted = not self.all_variables or name in self.strings
        if wanted and name not in variables.SET_FOR_WORKERS:
            self.variables.setdefault(name, variables.given(name))

    def read_all_variables(self) -> None:
        self.all_variables = True
        for name in self.strings:
            if name.isidentifier() and name.isupper():
                self.read_variable(name)

    def changed_files(self) -> set[Input]:
        """Those that have not stayed as they were first read."""
        for path in list(self.files):
            self.read_file(path)
        changed = ((path, file) for path, file in self.files.items() if file.changed)
        return {Input(records.FILE, self._name(*pair), pair[1].hash) for pair in changed}

    def is_current(self) -> bool:
        same = (variables.given(name) == value for name, value in self.variables.items())
        return not self.changed_files() and all(same)

    def unlike(self, known: Collection[Input]) -> list[str]:
        """In words, what was read here with another content than `known` has."""
        found = {self._name(path, file): file for path, file in self.files.items()}
        return [
            str(each)
            for each in known
            if (each.kind == records.FILE and each.name in found)
            and found[each.name].hash != each.digest
        ] + [
            str(each)
            for each in known
            if (each.kind == records.VARIABLE and each.name in self.variables)
            and variables.salted(self.variables[each.name], each.digest) != each.digest
        ]

    def inputs(self, with_inherited: bool = True) -> set[Input]:
        """A file that changed under the code is taken for one that it writes through C."""
        found = {Input(records.ALL_VARIABLES)} if self.all_variables else set()
        for reads in (self, *self.inherited) if with_inherited else (self,):
            reads.changed_files()
            outputs = set(reads.written)
            for path, file in reads.files.items():
                if file.changed:
                    outputs.add(path)
                else:
                    found.add(Input(records.FILE, self._name(path, file), file.hash))
            found |= {Input(records.OUTPUT, name_of(p, self.folder)) for p in outputs if stamp(p)}
            found |= {
                Input(records.FOLDER, name_of(path, self.folder))
                for path in reads.folders
                if Path(path).is_dir()
            }
            found |= {
                Input(records.VARIABLE, name, variables.salted(value))
                for name, value in reads.variables.items()
            }
        return found

    def _name(self, path: str, file: _File) -> str:
        if file.relative:
            return records.FROM_CURRENT_FOLDER + Path(os.path.normpath(file.relative)).as_posix()
        return name_of(path, self.folder)
