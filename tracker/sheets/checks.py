"""The tables of `diagnose`."""

from dataclasses import replace

from tracker.analysis.diagnose import Check
from tracker.formats.sheet import Sheet

_HEADINGS = {
    "observations": {"log_bayes_factor": "ln B without it"},
    "groups": {"log_bayes_factor": "ln B without it"},
    "predictive": {"low": "95% from", "high": "to", "p_value": "p"},
}


def check_sheet(name: str, check: Check) -> Sheet:
    """A problem's own table may say in its `attrs` how it is to be shown."""
    own = check.table.attrs
    headings = own.get("headings", _HEADINGS.get(name, {}))
    return Sheet(check.table, "", check.notes, headings, own.get("decimals", {}))


def abridged(name: str, check: Check, top: int) -> Sheet:
    """For people. Of observations, only the `top` reliable and the `top` unreliable ones stay."""
    sheet, table = check_sheet(name, check), check.table
    if name not in ("observations", "groups") or "change" not in table:
        return sheet
    shown = table.groupby("reliable").head(top) if name == "observations" else table
    spare = ["number", "pareto_k", "reliable", *["reason"] * bool(table["reliable"].all())]
    more = [f"These are {len(shown)} of the {len(table)}, by the size of the change."]
    notes = [*sheet.notes, *more * (len(shown) < len(table))]
    return replace(sheet, frame=shown.drop(columns=spare, errors="ignore"), notes=notes)
