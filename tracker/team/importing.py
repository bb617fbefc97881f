"""Adding an exported study to this history. What is here already is left as it is."""

from pathlib import Path

from tracker.artifacts import files
from tracker.mirror.delivery import deliver
from tracker.store.configurations import ensure_configuration
from tracker.store.database import Store
from tracker.store.records import Artifact, Configuration, from_row
from tracker.team import archive
from tracker.team.archive import Tables
from tracker.team.merging import Ids, Imported, Merge
from tracker.workspace import Workspace


def import_study(workspace: Workspace, path: Path) -> Imported:
    """The files are checked and kept first. The study and its runs then go in all at once."""
    with archive.opened(path) as packed:
        tables = archive.read_rows(packed)
        workspace.create()
        for artifact in {from_row(Artifact, row) for row in tables["artifacts"]}:
            files.keep(workspace, {artifact.name: archive.read_file(packed, artifact)})
    configurations = _add_configurations(workspace.store, tables)
    with workspace.store.write() as connection:
        merge = Merge(workspace.store, connection, tables, configurations)
        imported = merge.all()
    deliver(workspace)
    return imported


def _add_configurations(store: Store, tables: Tables) -> Ids:
    datasets = {row["id"]: row for row in tables["datasets"]}
    ids = {}
    for row in tables["configurations"]:
        dataset = datasets[row["dataset_id"]]
        wanted = from_row(Configuration, dataset | row, dataset_identity=dataset["identity"])
        # There is no model here to try another probe on, so only an equal one is the same.
        ids[row["id"]] = ensure_configuration(store, wanted, same_model=lambda _: False)
    return ids
