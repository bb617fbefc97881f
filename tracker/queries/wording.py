"""Verdicts as sentences."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from tracker.formats.readable import with_error
from tracker.queries.scales import find_scale
from tracker.queries.verdicts import NEITHER

Row = Mapping[Any, Any]

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def odds(log_odds: float) -> str:
    """`320:1`, `1:2.2` or `2.5×10²³:1`."""
    decades = abs(log_odds) / math.log(10)
    if decades < 5.9:
        larger = f"{float(f'{10**decades:.2g}'):,g}"
    else:
        digits, _, carry = f"{10 ** (decades % 1):.1e}".partition("e")
        larger = f"{digits}×10{str(int(decades) + int(carry)).translate(SUPERSCRIPTS)}"
    return f"{larger}:1" if log_odds >= 0 else f"1:{larger}"


def sentences(row: Row) -> list[str]:
    """One row of `verdict` in words."""
    value, scale = row["log_bayes_factor"], find_scale(row["scale"])
    lines = [f"ln B = {with_error(value, row['error'])} for {_contest(row)}."]
    if row["favours"] == NEITHER:
        lines.append("The evidence favours neither.")
    else:
        lines.append(
            f"The evidence favours {row['favours']} by {odds(abs(value))}: "
            f"{row['label']} on the {scale.title}."
        )
    if row["crosses_boundary"]:
        low, high = (value + side * 2 * row["error"] for side in (-1, 1))
        ends = [
            scale.label(end) + (f" for {row['a' if end > 0 else 'b']}" if low < 0 < high else "")
            for end in (low, high)
        ]
        lines.append(
            f"ln B ± 2 errors crosses a boundary, at "
            f"{', '.join(f'{edge:.2f}' for edge in row['boundaries'])}: the verdict could be from "
            f"{ends[0]} to {ends[1]}. A tighter `precision` may settle it."
        )
    if "log_prior_odds" in row:
        lines.append(
            f"Prior odds of {odds(row['log_prior_odds'])} become posterior odds of "
            f"{odds(row['log_posterior_odds'])}: of the two, {row['a']} has probability "
            f"{row['posterior_probability']:.3g}."
        )
    return [*lines, *filter(None, [row["caveat"]])]


def fit_sentences(row: Row) -> list[str]:
    """One row of `fit_ratio` in words."""
    value = row["log_fit_ratio"]
    lines = [
        f"Ratio of fit, {_contest(row)}: ln Z differs by "
        f"{with_error(value, row['error'])} ({odds(value)}), and the maximum of ln L by "
        f"{row['log_likelihood_ratio']:z.2f}.",
        f"This is not a Bayes factor, and has no verdict: {row['difference'].rstrip('.')}."
        if row["difference"]
        else "These two are comparable: leave out --fit-ratio for a verdict.",
    ]
    return [*lines, *filter(None, [row["caveat"]])]


def summary(verdicts: pd.DataFrame) -> tuple[str, pd.DataFrame, list[str]]:
    """Many rows of `verdict` as a title, a narrow table, and notes that say where it flips."""
    varying = [name for name in ("dataset", "error_model") if verdicts[name].nunique() > 1]
    judged = verdicts[verdicts["refusal"] == ""]
    where = verdicts[varying].fillna("").agg("/".join, axis=1) if varying else verdicts["a"]
    a, b = (common_name(verdicts[side]) for side in "ab")
    favoured = judged["log_bayes_factor"].map(lambda v: a if v > 0 else b if v < 0 else NEITHER)
    marks = judged["crosses_boundary"].map({True: " *", False: ""})
    frame = verdicts[[*varying, "log_bayes_factor", "error"]].assign(
        favours=favoured, verdict=judged["label"] + marks
    )
    frame["verdict"] = frame["verdict"].fillna("refused")
    if "log_posterior_odds" in judged:
        frame["posterior_odds"] = judged["log_posterior_odds"].map(odds)
    sides = {name: ", ".join(where[rows.index]) for name, rows in favoured.groupby(favoured)}
    if a != b and a in sides and b in sides:
        notes = [f"The verdict flips: {a} under {sides[a]}; {b} under {sides[b]}."]
    else:
        notes = [
            f"Every verdict favours {name}." for name in sides if len(sides) == 1 < len(judged)
        ]
    if marks.any():
        notes.append("* ln B ± 2 errors crosses a boundary of the scale.")
    for caveat, rows in judged[judged["caveat"] != ""].groupby("caveat", sort=False):
        some = f"Under {', '.join(where[rows.index])}: " if len(rows) < len(judged) else ""
        notes.append(f"{some}{caveat}")
    notes += [f"{where[index]}: {text}" for index, text in verdicts["refusal"].items() if text]
    first = judged.iloc[0].to_dict() | {"a": a, "b": b}
    contest = _contest(first | {"dataset": None} if "dataset" in varying else first)
    return f"{contest}: {find_scale(first['scale']).title}", frame, notes


def _contest(row: Row) -> str:
    """The two models, with the dataset and prior that they share and their names leave out."""
    dataset, prior = (
        row[part] if isinstance(row[part], str) else "" for part in ("dataset", "prior")
    )
    implied = prior not in ("", "default") and not row["a"].endswith(f"/{prior}")
    return (
        f"{row['a']} over {row['b']}"
        + f" on {dataset}" * bool(dataset)
        + f", prior {prior}" * implied
    )


def common_name(labels: pd.Series) -> str:
    """What labels share: `dipole//wide` for `dipole/AAA/wide` and `dipole/BBB/wide`."""
    parts = zip(*(label.split("/") for label in labels), strict=False)
    return "/".join(names[0] if len(set(names)) == 1 else "" for names in parts).rstrip("/")
