"""A worker's models: built as they were planned, and kept if that is slow to check."""

import socket
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from runners import Model
from runners.evaluator.calls import evaluate
from runners.fingerprint import Probe
from tracker.errors import TrackerError
from tracker.execution.messages import SentModel
from tracker.inputs import records
from tracker.studies.specification import RunSpecification, WatchedModel

MOST_KEPT = 8
_NOISE = 0.01  # Of a solver, in ln L

T = TypeVar("T")


@dataclass
class Built:
    """`outputs` are the files that the model is known to write."""

    specification: RunSpecification
    watched: WatchedModel
    outputs: set[Path]

    @classmethod
    def of(cls, specification: RunSpecification) -> "Built":
        known, folder = specification.configuration.inputs, specification.source.folder
        outputs = {each.path(folder) for each in known if each.kind in records.WRITTEN}
        return cls(specification, _as_planned(specification), outputs)

    def undisturbed(self, work: Callable[[WatchedModel], T]) -> T:
        """A file that changes under the model was edited, or else the model writes it through C.

        The work is then done again. Only a file of the second kind changes again.
        """
        known, folder = self.specification.configuration.inputs, self.specification.source.folder
        done, changed = work(self.watched), self.watched.reads.changed_files()
        if any(each.path(folder) not in self.outputs for each in changed):
            self.watched = _as_planned(self.specification)
            done, changed = work(self.watched), self.watched.reads.changed_files()
            self.outputs |= {each.path(folder) for each in changed}
        names = {each.name for each in changed}
        require_as_planned([str(e) for e in known if e.kind == records.FILE and e.name in names])
        require_as_planned(self.watched.reads.unlike(known))
        return done


kept: OrderedDict[str, Built | Model] = OrderedDict()
"""By token, with the latest last."""


def keep(token: str, model: Built | Model) -> None:
    kept[token] = model
    kept.move_to_end(token)
    if len(kept) > MOST_KEPT:
        kept.popitem(last=False)


def as_sent(sent: SentModel) -> Model:
    values = evaluate(sent.model, sent.batches, lenient=True)
    if not np.allclose(values, sent.values, rtol=1e-9, atol=_NOISE):
        raise TrackerError(
            f"it gives ln L = {values[0]:.8g} there, and {sent.values[0]:.8g} here. A worker "
            "imports your modules afresh, so it lacks any value that you have set in one"
        )
    return sent.model


def require_as_planned(differences: list[str]) -> None:
    if differences:
        raise TrackerError(
            f"The worker on {socket.gethostname()} does not compute the model as it was planned: "
            f"{', '.join(differences)} differs. After an edit, run the study again. A worker needs "
            "the same evidence-tracker, libraries, files and variables, and a model must be free "
            "of unseeded randomness."
        )


def _as_planned(specification: RunSpecification) -> WatchedModel:
    watched, planned = specification.watch(), specification.configuration
    require_as_planned(watched.reads.unlike(planned.inputs))
    probe = specification.timing.spot_check or (planned.probe and Probe.from_json(planned.probe))
    if probe and not probe.matches(watched.model):
        require_as_planned(watched.reads.unlike(planned.inputs) or ["ln prior or ln L"])
    return watched
