"""What the table comes to, in a few sentences."""

from tracker.queries import Cell, EvidenceTable, StudyView
from tracker.queries.averaging import average_rows
from tracker.queries.bayes_factors import verdict_on
from tracker.queries.comparison import comparable_groups
from tracker.queries.remarks import listing
from tracker.queries.scales import Scale
from tracker.report.parts import Part
from tracker.sheets.table import group_title
from tracker.sheets.verdicts import sentences


def conclusion(
    view: StudyView, table: EvidenceTable, scale: Scale, baseline: str | None
) -> list[Part]:
    groups = comparable_groups(cell for cell in view.cells if cell.runs)
    parts = [
        Part(
            group_title(table, number, table.rows[table.rows["group"] == number])
            if len(groups) > 1
            else "",
            notes=_of_group(group, view.names("hypothesis"), scale, baseline),
        )
        for number, group in enumerate(groups, start=1)
    ]
    if left_out := [cell.label for cell in view.cells if not cell.trusted]:
        warning = f"This leaves out what is untrusted or has no result: {listing(left_out)}."
        parts.append(Part(notes=[warning]))
    return parts


def _of_group(
    group: list[Cell], hypotheses: list[str], scale: Scale, baseline: str | None
) -> list[str]:
    trusted = [cell for cell in group if cell.trusted]
    if len(trusted) < 2:
        return ["Fewer than two models here are trusted, so there is nothing to compare."]
    paragraphs = [_contest("The model with the highest evidence is", trusted, scale)]
    best = _best(trusted)
    plain = [cell for cell in trusted if cell.hypothesis == (baseline or group[0].hypothesis)]
    if plain and _best(plain) not in (best, _rival(best, trusted)):
        paragraphs.append(" ".join(sentences(verdict_on(best, _best(plain), scale))))
    winners: dict[str, list[str]] = {}
    for error_model in dict.fromkeys(cell.error_model for cell in trusted):
        cells = [cell for cell in trusted if cell.error_model == error_model]
        if len({cell.hypothesis for cell in cells}) > 1:
            winners.setdefault(_best(cells).hypothesis, []).append(error_model)
    if len(winners) > 1:
        leads = "; ".join(f"{name} under {', '.join(under)}" for name, under in winners.items())
        paragraphs.append(f"The leading hypothesis depends on the error model: {leads}.")
    averages = average_rows(group, hypotheses)
    if 1 < len(averages) < len(group) and all(row.trusted for row in averages):
        paragraphs.append(_contest("Averaged over error models, the leader is", averages, scale))
    return paragraphs


def _contest(opening: str, cells: list[Cell], scale: Scale) -> str:
    best = _best(cells)
    rival = _rival(best, cells)
    row = verdict_on(best, rival, scale)
    runner_up = "its nearest rival" + " of another hypothesis" * (
        rival.hypothesis != best.hypothesis
    )
    return " ".join((f"{opening} {best.label}, and {runner_up} is {rival.label}.", *sentences(row)))


def _rival(best: Cell, cells: list[Cell]) -> Cell:
    """The best of any other hypothesis, or else the runner-up."""
    others = [cell for cell in cells if cell is not best]
    return _best([cell for cell in others if cell.hypothesis != best.hypothesis] or others)


def _best(cells: list[Cell]) -> Cell:
    return max(cells, key=lambda cell: cell.log_z)
