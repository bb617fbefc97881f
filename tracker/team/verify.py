"""Checking every stored file, in the workspace and in MLflow, against its checksum in SQL."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tracker.artifacts import files
from tracker.errors import TrackerError
from tracker.mirror import copies
from tracker.mirror.connection import connect
from tracker.mirror.entries import Stored, files_of, title_of
from tracker.store.records import Artifact, RunRecord, StudyRecord
from tracker.team.records import stored_records
from tracker.workspace import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient


@dataclass(frozen=True)
class Finding:
    """A fault in one copy of one file. `mend` says what to do; it is empty once repaired."""

    record: str
    file: str
    copy: str
    fault: str
    mend: str


@dataclass
class Verification:
    """`unreachable` says why MLflow's copies were not all checked, if they were not."""

    files: int = 0
    findings: list[Finding] = field(default_factory=list)
    unreachable: str = ""

    @property
    def sound(self) -> bool:
        return not self.unreachable and not any(finding.mend for finding in self.findings)


_REPAIR = "tracker verify --repair"
_NO_COPY = "restore a backup, or import an archive that has it"


def verify(
    workspace: Workspace, study: StudyRecord | None = None, *, repair: bool = False
) -> Verification:
    """With `repair`, a damaged copy is replaced by the other, where that one is sound."""
    records = stored_records(workspace, study)
    outcome, checked = Verification(), 0
    outcome.files = sum(len(files_of(workspace.store, record)) for record in records)
    try:
        with connect(workspace) as client:
            for record in records:
                outcome.findings += _check_both(client, workspace, record, repair)
                checked += 1
    except TrackerError as error:
        outcome.unreachable = str(error)
    for record in records[checked:]:
        for artifact in files_of(workspace.store, record).values():
            content = _own_copy(workspace, artifact)
            if content is not None and (fault := files.fault(artifact, content)):
                finding = Finding(title_of(record), artifact.name, "workspace", fault, _REPAIR)
                outcome.findings.append(finding)
    return outcome


def _check_both(
    client: MlflowClient, workspace: Workspace, record: Stored, repair: bool
) -> list[Finding]:
    run, findings = copies.find(client, record), []
    for name, artifact in files_of(workspace.store, record).items():
        contents = {
            "workspace": _own_copy(workspace, artifact),
            "MLflow": copies.download(client, run, artifact) if run else None,
        }
        faults = {
            place: "missing" if content is None else files.fault(artifact, content)
            for place, content in contents.items()
        }
        sound = next((contents[place] for place, fault in faults.items() if not fault), None)
        if contents["workspace"] is None and sound is not None:
            faults["workspace"] = ""  # It is fetched when it is needed.
        if contents["MLflow"] is None and not record.delivered:
            faults["MLflow"] = ""  # It is waiting.
            if contents["workspace"] is None and not _made_here(workspace, record):
                continue
        mend = _NO_COPY if sound is None else _REPAIR
        if repair and sound is not None and any(faults.values()):
            files.save(workspace, {name: sound})
            if run and faults["MLflow"]:
                copies.upload(client, workspace, run, artifact)
            mend = ""
        for place, fault in faults.items():
            if fault:
                absent = place == "MLflow" and run is None and sound is not None
                advice = "tracker sync" if absent else mend
                findings.append(Finding(title_of(record), name, place, fault, advice))
    return findings


def _own_copy(workspace: Workspace, artifact: Artifact) -> bytes | None:
    path = files.path_of(workspace, artifact)
    return path.read_bytes() if path.is_file() else None


def _made_here(workspace: Workspace, record: Stored) -> bool:
    if isinstance(record, RunRecord):
        return record.workspace == workspace.identity
    return record.user == workspace.user
