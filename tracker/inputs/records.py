"""One thing that a model read, as it is stored: never its content."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tracker.inputs import variables
from tracker.inputs.hashes import ABSENT, file_hash

# A change in one of these makes another model.
FILE = "file"
VARIABLE = "variable"
DECISIVE = (FILE, VARIABLE)
UNSET_HYPERPARAMETER = "unset hyperparameter"  # It was asked for only at some parameter values.
# A change in one of these brings a probe.
FOLDER = "folder"
PATH = "path"  # The model asked whether it exists, or where it leads.
HOME = "home"
MADE_FILE = "made file"  # It was missing, so the model wrote it, and then read it.
LOADER_FILE = "loader file"
LOADER_VARIABLE = "loader variable"
ALL_VARIABLES = "all variables"
ALL_HYPERPARAMETERS = "all hyperparameters"
# The model wrote this file, so a change in it means nothing.
OUTPUT = "output"
WRITTEN = (OUTPUT, MADE_FILE)
# An analysis was asked of this cell of the table.
CELL = "cell"

FROM_CURRENT_FOLDER = "./"


class Input(NamedTuple):
    """A path's `name` starts from the model file's folder, from "./", or from the root."""

    kind: str
    name: str = ""
    digest: str = ""

    def path(self, folder: Path) -> Path:
        """A path from "./" is tried beside the model too, so that a query works from anywhere."""
        here = Path(self.name)
        if self.name.startswith(FROM_CURRENT_FOLDER) and (here.exists() or self.digest == ABSENT):
            return here.absolute()
        return Path(os.path.normpath(folder / self.name))

    def holds(self, folder: Path, hyperparameters: Mapping[str, Any]) -> bool:
        if self.kind == FILE:
            return file_hash(self.path(folder)) == self.digest
        if self.kind == VARIABLE:
            return variables.salted(variables.given(self.name), self.digest) == self.digest
        return self.kind != UNSET_HYPERPARAMETER or self.name not in hyperparameters

    def __str__(self) -> str:
        name = Path(self.name).name if self.kind == FILE else self.name
        return f"the {self.kind.removeprefix('unset ')} {name}"


def name_of(path: str, folder: Path) -> str:
    """A name that still finds the file after the model's folder, or the one above, has moved."""
    near = folder if folder.parent == folder.parent.parent else folder.parent
    return (
        Path(os.path.relpath(path, folder)).as_posix() if Path(path).is_relative_to(near) else path
    )


def changed(inputs: Iterable[Input], folder: Path, hyperparameters: Mapping[str, Any]) -> list[str]:
    """In words, those that are no longer as they were read."""
    return [str(each) for each in inputs if not each.holds(folder, hyperparameters)]
