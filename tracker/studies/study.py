"""A study file, read and checked. Nothing here loads data or runs a user's code."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tracker import limits
from tracker.errors import TrackerError, unknown
from tracker.studies.builtin import builtin_names, builtin_study
from tracker.validation import validate


@dataclass(frozen=True)
class DatasetEntry:
    """One `[dataset]` table: a `path`, several `files`, or else the problem's `name` for its own.

    `label` is what tables call it.
    """

    label: str
    name: str | None
    path: Path | None
    options: dict[str, Any]
    simulated: bool = False
    credit: str = ""
    files: dict[str, Path] = field(default_factory=dict)

    @property
    def paths(self) -> list[Path]:
        """Every file or folder that it names."""
        named = (self.path, *self.files.values(), *self.options.values())
        return [each for each in named if isinstance(each, Path)]


@dataclass(frozen=True)
class Study:
    """A run is one dataset × hypothesis × error model × prior × seed.

    `error_models` is `[""]`, and `datasets` empty, where the problem has none.
    """

    name: str
    description: str
    problem: str
    hypotheses: list[str]
    error_models: list[str]
    seeds: list[int]
    datasets: list[DatasetEntry]
    priors: dict[str, dict[str, Any]]
    sampler: dict[str, Any]
    path: Path
    text: str

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def size(self) -> int:
        cells = len(self.hypotheses) * len(self.error_models) * len(self.priors)
        return cells * len(self.seeds) * (len(self.datasets) or 1)


def _check_label(text: str) -> str:
    if not (0 < len(text) <= 100 and text.isprintable() and text == text.strip()):
        raise ValueError("a name has 1 to 100 printable characters, and no space at either end")
    return text


def _check_part(text: str) -> str:
    if "/" in text:
        raise ValueError("this name cannot hold '/', which separates the parts of a model's name")
    return text


_Label = Annotated[str, AfterValidator(_check_label)]
_Part = Annotated[_Label, AfterValidator(_check_part)]
_OneOrMany = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class _File(BaseModel):
    model_config = ConfigDict(strict=True)

    name: _Label
    description: str = ""
    problem: str
    hypotheses: Annotated[list[_Part], _OneOrMany, Field(min_length=1)]
    error_models: Annotated[list[_Part], _OneOrMany] = []
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Field(min_length=1)] = [1]
    dataset: Annotated[list[dict[str, Any]], _OneOrMany] = []
    priors: dict[_Part, Any] = {}
    sampler: dict[str, Any] = {}


class _Dataset(BaseModel):
    name: _Label | None = None
    label: _Label | None = None
    path: str | None = None
    files: dict[str, str] = {}
    simulated: bool = False
    credit: str = ""


DATASET_KEYS = tuple(_Dataset.model_fields)
"""The keys of `[dataset]` that are not passed on to the problem."""


def load_study(name_or_path: str | Path) -> Study:
    """The study in a file, or the built-in study of that name."""
    path = _find(name_or_path)
    limits.require_within(
        path.stat().st_size / 1000, limits.STUDY_KILOBYTES, str(path), "kB", "Is it a study file?"
    )
    try:
        text = path.read_text(encoding="utf-8-sig")
        study = _parse(text, path.absolute())
    except UnicodeError as error:
        raise TrackerError(f"{path} is not UTF-8 text, as TOML must be. Save it so.") from error
    except tomllib.TOMLDecodeError as error:
        # The line's repr shows what cannot be seen, such as a no-break space.
        numbers = re.findall(r"at line (\d+)", str(error))
        line = text.split("\n")[int(numbers[-1]) - 1] if numbers else text.rstrip().split("\n")[-1]
        raise TrackerError(
            f"{path} is not valid TOML: {error}, in {line!r:.80}. Write text in "
            '"straight quotes", paths with /, and numbers as 0.5.'
        ) from error
    except TrackerError as error:
        raise TrackerError(f"{path}: {error}") from error
    limits.require_within(study.size, limits.STUDY_RUNS, str(path), "runs", "Split the study.")
    return study


def _find(name_or_path: str | Path) -> Path:
    name, path = str(name_or_path), Path(name_or_path).expanduser()
    if name in builtin_names():
        return builtin_study(name)
    if path.is_file():
        return path
    files = sorted(str(file) for file in (path if path.is_dir() else path.parent).glob("*.toml"))
    error = unknown("study", name, files + builtin_names())
    raise TrackerError(f"{error} `tracker init` writes a study file to start from.")


def _parse(text: str, path: Path) -> Study:
    file = validate(_File, tomllib.loads(text))
    datasets = [_dataset_entry(table, path.parent) for table in file.dataset]
    for key in ("hypotheses", "error_models", "seeds"):
        _require_distinct(getattr(file, key), key, "Remove one.")
    _require_distinct((d.label for d in datasets), "[[dataset]]", "Give each its own `label`.")
    for name, values in file.priors.items():
        _check_prior(name, values)
    return Study(
        name=file.name,
        description=file.description,
        problem=file.problem,
        hypotheses=file.hypotheses,
        error_models=file.error_models or [""],
        seeds=file.seeds,
        datasets=datasets,
        priors=file.priors or {"default": {}},
        sampler=file.sampler,
        path=path,
        text=text,
    )


def _dataset_entry(table: dict[str, Any], folder: Path) -> DatasetEntry:
    own = validate(_Dataset, {k: table[k] for k in DATASET_KEYS if k in table}, "dataset.")
    options = {
        key: _resolve(value, folder) if key.endswith(("_path", "_file")) else value
        for key, value in table.items()
        if key not in DATASET_KEYS
    }
    if not (own.path or own.name or own.files):
        raise TrackerError('[dataset] needs a file, as in path = "data.csv", or a built-in `name`.')
    path = _resolve(own.path, folder) if own.path else None
    if own.path and own.files:
        raise TrackerError("[dataset] has both `path` and `files`. Put the path among the files.")
    files = {name: _resolve(file, folder) for name, file in own.files.items()}
    label = own.label or own.name or Path(own.path or next(iter(own.files.values()))).stem
    return DatasetEntry(label, own.name, path, options, own.simulated, own.credit, files)


def _resolve(path: object, folder: Path) -> Path:
    return folder / Path(str(path)).expanduser()


def _check_prior(name: str, values: Any) -> None:
    if not isinstance(values, dict):
        raise TrackerError(f"'{name}' must go in a named table, such as [priors.default].")
    for key, value in values.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise TrackerError(
                f"priors.{name}.{key} = {value} is not valid: give a finite number, text, true or "
                "false, or a list of them."
            ) from error


def _require_distinct(values: Iterable[object], key: str, mend: str) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise TrackerError(f"{key} repeats {value!r}. {mend}")
