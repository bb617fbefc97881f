"""Keeping an analysis: its files on disk, then its row in SQL, then a copy in MLflow."""

from collections.abc import Collection, Mapping
from typing import Any

from matplotlib.figure import Figure
from pandas import DataFrame

from tracker import style
from tracker.artifacts.files import keep
from tracker.formats.data import plain, to_csv
from tracker.mirror.delivery import deliver
from tracker.queries import StudyView
from tracker.store.analyses import add_analysis
from tracker.store.records import AnalysisRecord


def record_analysis(
    view: StudyView,
    kind: str,
    *,
    request: Mapping[str, Any],
    result: Mapping[str, Any],
    run_ids: Collection[int],
    figure: Figure,
) -> AnalysisRecord:
    """`result` holds at least a "title", a "table" (a DataFrame) and a list of "notes"."""
    workspace = view.workspace
    files = {f"{kind}.png": style.to_bytes(figure), f"{kind}.csv": to_csv(result["table"]).encode()}
    record = add_analysis(
        workspace.store,
        view.record,
        kind=kind,
        user=workspace.user,
        request=plain(request),
        result=plain(result),
        run_ids=run_ids,
        files=keep(workspace, files),
        inputs=view.source.watch(None)[1].inputs(),
    )
    deliver(workspace)
    return record


def annotated_table(result: Mapping[str, Any], record: AnalysisRecord) -> DataFrame:
    """The result's table, with the rest of the result and the stored `id` in its `attrs`."""
    table: DataFrame = result["table"]
    rest = {key: plain(value) for key, value in result.items() if key != "table"}
    table.attrs.update(rest, id=record.id)
    return table
