"""The evidence table arranged for people: a block for each comparable group."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tracker.formats.readable import readable, with_errors
from tracker.queries.comparison import describe_power
from tracker.queries.criteria import CRITERIA

WIDTH = 120
UNTRUSTED = "untrusted"
NAMES = ("hypothesis", "error_model", "prior")
EXTRAS = ("published", "minus_published", *(name for each in CRITERIA.values() for name in each))


@dataclass(frozen=True)
class Block:
    title: str
    frame: pd.DataFrame


def arrange(
    table: pd.DataFrame, baseline: str | None, probabilities: bool, width: int = WIDTH
) -> list[Block]:
    """Hypotheses against error models where that fits the width, or else a row for each cell."""
    blocks = []
    for number, rows in table.groupby("group"):
        title = group_title(table, int(str(number)))
        against = f"ln B against {baseline or 'the best'}"
        if not baseline and rows["baseline"].notna().any():
            against += f", {rows['baseline'].iloc[0]}"
        values = _values(rows, probabilities)
        grids = {name: _grid(rows, values[name]) for name in values}
        if _suits_grid(rows) and all(_width(grid) <= width for grid in grids.values()):
            titles = {"log_z": f"{title}: ln Z", "log_bayes_factor": against}
            blocks += [Block(titles.get(n, "Posterior probability"), grids[n]) for n in grids]
        else:
            first, *rest = _split(_list(table, rows, values), width)
            blocks += [Block(f"{title}: {against}", first), *(Block("", part) for part in rest)]
    return blocks


def group_title(table: pd.DataFrame, number: int) -> str:
    """What a group's evidences are of."""
    group: dict[str, Any] = table.attrs["groups"][number - 1]
    first = table[table["group"] == number].iloc[0]
    traits = ["simulated"] if first["simulated"] and "simulated" not in first["dataset"] else []
    if len(table.attrs["groups"]) > 1:
        traits.append(f"{group['size']} values" + (f" in {group['unit']}" if group["unit"] else ""))
    if group["power"] != 1:
        traits.append(f"likelihood to the power {describe_power(group['power'])}")
    return (first["dataset"] or "Evidence") + (f" ({', '.join(traits)})" if traits else "")


def _values(rows: pd.DataFrame, probabilities: bool) -> dict[str, pd.Series]:
    columns = {
        name: pd.Series(with_errors(rows[name], rows[f"{name}_error"]), rows.index)
        for name in ("log_z", "log_bayes_factor")
    }
    columns["log_z"] = columns["log_z"].where(rows["trusted"], "(" + columns["log_z"] + ")")
    if probabilities:
        pairs = zip(rows["probability"], rows["probability_error"], strict=True)
        columns["probability"] = pd.Series([_probability(*pair) for pair in pairs], rows.index)
    return {
        name: column if name == "log_z" else column.where(rows["trusted"], UNTRUSTED)
        for name, column in columns.items()
    }


def _probability(value: float, error: float) -> str:
    if math.isnan(value):
        return ""
    return "< 0.001" if value < 0.001 else f"{value:.3f} ± {math.ceil(error * 1000) / 1000:.3f}"


def _suits_grid(rows: pd.DataFrame) -> bool:
    plain = not any(name in rows for name in EXTRAS)
    return plain and min(rows["hypothesis"].nunique(), rows["error_model"].nunique()) > 1


def _grid(rows: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    keys = ["error_model", *(["prior"] if rows["prior"].nunique() > 1 else [])]
    hypotheses = list(rows["hypothesis"].unique())
    lines = []
    for key, line in rows.groupby(keys, sort=False):
        found = dict(zip(line["hypothesis"], values[line.index], strict=True))
        lines.append([*key, *(found.get(name, "no result") for name in hypotheses)])
    # A hypothesis may have any name, so it is a heading and not the column's own name.
    columns = {f"hypothesis {index}": name for index, name in enumerate(hypotheses)}
    grid = pd.DataFrame(lines, columns=[*keys, *columns])
    grid.attrs = {"headings": columns, "numeric": list(columns)}
    return grid


def _width(frame: pd.DataFrame) -> int:
    text = readable(frame)
    return sum(2 + max(map(len, line)) for line in zip(text.headings, *text.rows, strict=True)) - 2


def _split(frame: pd.DataFrame, width: int) -> list[pd.DataFrame]:
    """Columns that do not fit go to a further table, beside the same names."""
    names = [name for name in frame if name in NAMES]
    parts = [[*names, "log_z", "log_bayes_factor"]]
    for name in frame.columns[len(parts[0]) :]:
        if _width(frame[[*parts[-1], name]]) > width:
            parts.append(list(names))
        parts[-1].append(name)
    return [frame[columns] for columns in parts]


def _list(table: pd.DataFrame, rows: pd.DataFrame, values: dict[str, pd.Series]) -> pd.DataFrame:
    averaged = table.attrs["averaged"]
    names = [
        name
        for name in NAMES
        if name == "hypothesis"
        or (name == "error_model" and rows[name].any() and not averaged)
        or (name == "prior" and (table[name] != "default").any())
    ]
    frame = rows[names].assign(**values)
    for name in EXTRAS:
        if name in rows and name != "laplace_note":
            form = {"parameters": ".0f", "published": ""}.get(name, "z.2f")
            frame[name] = ["" if pd.isna(value) else format(value, form) for value in rows[name]]
    if "laplace_note" in rows:
        failed = rows["laplace_note"].astype(bool)
        frame.loc[failed, "laplace"] = [
            f"({v})" if v else "fails" for v in frame["laplace"][failed]
        ]
    frame.attrs = {
        "numeric": [name for name in frame if name not in NAMES],
        "headings": {
            "minus_published": "offset",
            "parameters": "k",
            "log_occam_factor": "ln Occam",
        },
    }
    return frame
