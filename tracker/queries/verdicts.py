"""Bayes factors, in numbers and in words."""

import math
from typing import Any

import pandas as pd
from scipy.special import expit

from tracker.errors import TrackerError
from tracker.queries.averaging import averaged
from tracker.queries.cells import Cell
from tracker.queries.comparison import log_bayes_factor, names, require_trusted
from tracker.queries.criteria import best_fits
from tracker.queries.provenance import provenance_notes
from tracker.queries.remarks import SAME_VALUES, SIMULATED, power_caveat
from tracker.queries.scales import Scale, find_scale
from tracker.queries.view import StudyView

NEITHER = "neither"
NO_VERDICT = "ratio of fit, not a Bayes factor"


def verdict(
    view: StudyView,
    a: str,
    b: str,
    *,
    dataset: str | None = None,
    scale: str = "jeffreys",
    log_prior_odds: float | None = None,
    average: bool = False,
) -> pd.DataFrame:
    """ln B of `a` over `b`: a row for each error model and dataset that their names leave open.

    A row that cannot be judged has no number, and says why in `refusal`. If none can, the whole
    request is refused.

    Args:
        log_prior_odds: ln of the odds of `a` over `b` beforehand; adds the posterior odds.
        average: compare the two hypotheses, each averaged over error models.
    """
    chosen = find_scale(scale)
    if log_prior_odds is not None and not math.isfinite(log_prior_odds):
        raise TrackerError("The log prior odds must be a finite number, such as -5.")
    pairs = view.pairs(a, b, dataset)
    rows = []
    for one, other in _averages(pairs) if average else pairs:
        try:
            rows.append(judge(one, other, chosen, log_prior_odds))
        except TrackerError as error:
            rows.append(_heading(one, other) | {"refusal": str(error)})
    if all(row["refusal"] for row in rows):
        raise TrackerError(rows[0]["refusal"])
    columns = next(list(row) for row in rows if not row["refusal"])
    return pd.DataFrame(rows, columns=columns)


def judge(a: Cell, b: Cell, scale: Scale, log_prior_odds: float | None = None) -> dict[str, Any]:
    value, error = log_bayes_factor(a, b)
    first, second = names(a, b)
    row = _heading(a, b) | {
        "log_bayes_factor": value,
        "error": error,
        "favours": NEITHER if value == 0 else first if value > 0 else second,
        "label": scale.label(value),
        "scale": scale.name,
        "crosses_boundary": bool(scale.crossed(value, error)),
        "boundaries": list(scale.crossed(value, error)),
    }
    if log_prior_odds is not None:
        total = log_prior_odds + value
        row["log_prior_odds"], row["log_posterior_odds"] = log_prior_odds, total
        row["posterior_odds"] = math.exp(total) if total < 709 else math.inf
        row["posterior_probability"] = float(expit(total))
    power = a.observed.power
    assumed = any(each.assumed or not each.size for each in (a.observed, b.observed))
    caveat = " ".join(filter(None, [SAME_VALUES * assumed, _caveat(a, b, power)]))
    return row | {"power": power, "caveat": caveat, "refusal": ""}


def fit_ratio(view: StudyView, a: str, b: str, *, dataset: str | None = None) -> pd.DataFrame:
    """The differences in ln Z and in maximum ln L, comparable or not. They get no verdict."""
    rows = []
    for one, other in view.pairs(a, b, dataset):
        require_trusted(one, other)
        difference = one.evidence - other.evidence
        first, second = (
            found.criteria.get("max_log_likelihood", math.nan)
            for found in best_fits(view, [one, other])
        )
        rows.append(
            _heading(one, other)
            | {"log_fit_ratio": difference.value, "error": difference.error}
            | {"log_likelihood_ratio": first - second, "label": NO_VERDICT}
            | {"difference": one.observed.difference(other.observed)}
            | {"caveat": _caveat(one, other, 1.0)}
        )
    return pd.DataFrame(rows)


def _heading(a: Cell, b: Cell) -> dict[str, Any]:
    first, second = names(a, b)
    shared = {
        part: getattr(a, part) if getattr(a, part) == getattr(b, part) else None
        for part in ("dataset", "error_model", "prior")
    }
    return {"a": first, "b": second, **shared}


def _caveat(a: Cell, b: Cell, power: float) -> str:
    remarks = [f"{cell.label} {cell.remark}." for cell in (a, b) if cell.remark]
    if a.remark and a.remark == b.remark:
        remarks = [f"Each {a.remark}."]
    if power != 1:
        remarks.append(power_caveat(power))
    if a.simulated or b.simulated:
        remarks.append(SIMULATED)
    return " ".join([*remarks, *provenance_notes((a, b))])


def _averages(pairs: list[tuple[Cell, Cell]]) -> list[tuple[Cell, Cell]]:
    """Averaged over the error models of a true likelihood, where the study has others too."""
    by_dataset: dict[str, list[tuple[Cell, Cell]]] = {}
    for pair in [pair for pair in pairs if pair[0].observed.power == 1] or pairs:
        by_dataset.setdefault(pair[0].dataset, []).append(pair)
    return [
        (averaged([a for a, _ in found]), averaged([b for _, b in found]))
        for found in by_dataset.values()
    ]
