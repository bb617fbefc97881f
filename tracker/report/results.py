"""The report's evidence table, verdicts, stored analyses and figures."""

from collections.abc import Iterator

import pandas as pd

from runners import ModelError
from tracker.errors import TrackerError
from tracker.figures import catalogue
from tracker.queries import Cell, StudyView, verdict
from tracker.queries.analyses import current_analyses
from tracker.queries.comparison import comparable_groups
from tracker.queries.layout import arrange
from tracker.queries.provenance import RERUN
from tracker.queries.wording import sentences, summary
from tracker.report.parts import Part, part
from tracker.store.runs import RunFilter, list_runs
from tracker.studies.names import ModelName

MOST_VERDICTS = 20


def drawn(view: StudyView, title: str, kind: str, /, **options: object) -> Part:
    """A figure, or the reason why there is none."""
    try:
        return part(title, figure=catalogue.plot(view, kind, **options))
    except (TrackerError, ModelError) as error:
        return part(title, notes=[f"Not drawn. {error}"])


def evidence(view: StudyView, table: pd.DataFrame) -> list[Part]:
    blocks = [part(block.title, frame=block.frame) for block in arrange(table, None, True)]
    return [*blocks, part(notes=table.attrs["notes"]), drawn(view, "", "table")]


def verdicts(view: StudyView, scale: str, baseline: str | None) -> Iterator[Part]:
    rivals = list(_rivals(view, baseline))
    for a, b in rivals[:MOST_VERDICTS]:
        try:
            found = verdict(view, a, b, scale=scale)
        except TrackerError as error:
            yield part(f"{a} over {b}", notes=[str(error)])
            continue
        if len(found) == 1:
            yield part(f"{a} over {b}", notes=[" ".join(sentences(found.to_dict("records")[0]))])
        else:
            title, frame, notes = summary(found)
            yield part(title, frame=frame, notes=notes)
            yield drawn(view, "", "verdict", models=[a, b], scale=scale)
    if len(rivals) > MOST_VERDICTS:
        yield part(notes=[f"`tracker verdict` gives the other {len(rivals) - MOST_VERDICTS}."])


def _rivals(view: StudyView, baseline: str | None) -> Iterator[tuple[str, str]]:
    """Each hypothesis against the baseline, or else the first that it compares with."""
    pairs: dict[tuple[str, str], None] = {}
    for group in comparable_groups(cell for cell in view.cells if cell.runs):
        names = list(dict.fromkeys(cell.hypothesis for cell in group))
        base = baseline if baseline in names else names[0]
        pairs |= {(name, base): None for name in names if name != base}
    priors = view.names("prior")
    for prior in priors if len(priors) > 1 else [None]:
        for name, base in pairs:
            yield str(ModelName(name, None, prior)), str(ModelName(base, None, prior))


def analyses(view: StudyView, kind: str) -> Iterator[Part]:
    for record in current_analyses(view, kind):
        result, figure = record.result, catalogue.analysis_figure(record)
        frame = pd.DataFrame(result["table"], columns=result.get("columns"))
        frame.attrs["headings"] = result.get("headings", {})
        notes = result["notes"]
        runs = list_runs(view.workspace.store, RunFilter(ids=record.run_ids))
        # One that was stored before the upgrade does not say so itself.
        if any(run.outdated for run in runs) and not any(RERUN in note for note in notes):
            notes = [*notes, RERUN]
        yield part(result["title"], figure=figure, frame=frame, notes=notes)


def figures(view: StudyView, best: Cell | None) -> Iterator[Part]:
    if best:
        title = f"Posterior of {best.label}"
        yield drawn(view, title, "corner", model=best.label, dataset=best.dataset)
    for kind, draw in catalogue.kinds(view).items():
        if kind not in catalogue.GENERIC:
            yield drawn(view, catalogue.caption(draw).rstrip(".") or kind, kind)
