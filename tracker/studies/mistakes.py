"""Mistyped names in a study, found before anything runs."""

import logging
from collections.abc import Collection
from difflib import get_close_matches

from runners import ModelError
from tracker.errors import TrackerError, unknown
from tracker.problem import Problem
from tracker.studies.building import BuildError
from tracker.studies.names import ModelName
from tracker.studies.specification import RunSpecification
from tracker.studies.study import Study
from tracker.studies.syntax import Words

log = logging.getLogger(__name__)


def check_declared_names(study: Study, problem: Problem) -> None:
    if problem.error_models and study.error_models == [""] and "" not in problem.error_models:
        raise TrackerError(
            f"{study.path.name} needs error models, as in "
            f'error_models = ["{problem.error_models[0]}"].'
        )
    for kind, names, valid in (
        ("hypothesis", study.hypotheses, problem.hypotheses),
        ("error model", filter(None, study.error_models), problem.error_models),
    ):
        for name in names:
            if valid is not None and name not in valid:
                raise unknown(kind, name, valid)


def misspelling(study: Study, part: str, name: str, strings: Collection[str]) -> str:
    """A hint, where a bare function's source has a name like this one but not the name itself."""
    listed = study.hypotheses + study.error_models
    unlisted = {text.casefold(): text for text in sorted(strings) if text not in listed}
    nearest = get_close_matches(name.casefold(), unlisted, 1, 0.7)
    if not name or name in strings or not nearest:
        return ""
    kind = part.replace("_", " ")
    return f"The model file names no {kind} '{name}'. Did you mean '{unlisted[nearest[0]]}'?"


def suspect_name(study: Study, name: ModelName, words: Words, error: ModelError) -> str:
    """Why a model's failure may be due to its name in the study; empty if nothing suggests so."""
    for part, text in (("hypothesis", name.hypothesis), ("error_model", name.error_model or "")):
        if hint := misspelling(study, part, text, words.strings):
            return hint
    if isinstance(error, BuildError) and name.hypothesis not in words.strings and words.strings:
        return f"The model file names no hypothesis '{name.hypothesis}'."
    return ""


def blames_code(study: Study, name: ModelName, words: Words, error: ModelError) -> bool:
    """A fault in a model's code fails its own runs; a mistyped name refuses the whole study."""
    return not suspect_name(study, name, words, error)


def check_distinct(
    study: Study, configurations: list[RunSpecification], choices: Collection[str]
) -> None:
    """A bare function's `else` takes any name, so a mistyped one shows only as a twin model."""
    for part in ("hypothesis", "error_model"):
        behaviours: dict[str, list[str]] = {}
        for each in configurations:
            behaviours.setdefault(getattr(each, part), []).append(each.behaviour)
        first: dict[tuple[str, ...], str] = {}
        for name, behaviour in behaviours.items():
            twin = first.setdefault(tuple(behaviour), name)
            if twin == name:
                continue
            same = f"'{twin}' and '{name}' give the same model."
            for suspect in (name, twin):
                if hint := misspelling(study, part, suspect, choices):
                    raise TrackerError(f"{same} {hint}")
            log.warning(f"{same} Check that {study.problem} tells these names apart.")


def check_hyperparameters(
    study: Study, configurations: list[RunSpecification], words: Words
) -> None:
    # A faulty model stopped before it had shown all that it reads.
    unseen = words.strings if any(each.fault for each in configurations) else set()
    for prior, values in study.priors.items():
        read = {name: 0 for c in configurations if c.prior == prior for name in c.hyperparameters}
        for name in values:
            if name not in read and name not in unseen:
                raise TrackerError(
                    f"[priors.{prior}]: {unknown('hyperparameter', name, read)} "
                    "Those are all that this study's models read."
                )
