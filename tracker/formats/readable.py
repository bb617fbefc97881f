"""Tables for people: headings in words, and numbers rounded to their errors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

HEADINGS = {
    "log_z": "ln Z",
    "log_bayes_factor": "ln B",
    "log_occam_factor": "ln Occam factor",
    "max_log_likelihood": "max ln L",
    "max_log_posterior": "max ln posterior",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "ess": "ESS",
    "r_hat": "R-hat",
    "laplace": "Laplace",
    "mlflow_run_id": "MLflow run",
}


@dataclass(frozen=True)
class Table:
    """Text that is ready to be escaped and laid out. `numeric` columns align to the right."""

    headings: list[str]
    rows: list[list[str]]
    numeric: list[bool]


def heading(name: str) -> str:
    return HEADINGS.get(name, name.replace("_", " "))


def with_error(value: float, error: float | None, *, signed: bool = False) -> str:
    """`value ± error`, to one digit of the error, or two where it starts with 1 or 2."""
    if not math.isfinite(value):
        return cell(value)
    sign = "+" if signed and value else ""
    if error is None or not math.isfinite(error):
        return f"{value:{sign}z.3f}"
    if error == 0:
        return f"{value:{sign}z.3f}" if value else "0"
    decimals = min(max(0, -math.floor(math.log10(error / 3))), 12)
    return f"{value:{sign}z.{decimals}f} ± {error:.{decimals}f}"


def cell(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={cell(item)}" for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(cell(item) for item in value)
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        if 100 <= abs(value) < 1e12:
            return f"{value:.0f}" if value == round(value) else f"{value:.2f}"
        return f"{value:z.4g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return str(value)


def readable(frame: pd.DataFrame) -> Table:
    """A column joins the error that follows it, named `error` or its own name and `_error`.

    `frame.attrs["headings"]` may give a column's heading; `attrs["numeric"]` lists columns of
    text that align as numbers.
    """
    names = [str(name) for name in frame.columns]
    headings, columns, numeric = [], [], []
    index = 0
    while index < len(names):
        name, values = names[index], frame.iloc[:, index]
        index += 1
        is_number = _holds_numbers(values)
        paired = index < len(names) and names[index] in ("error", f"{name}_error")
        if paired and is_number and _holds_numbers(frame.iloc[:, index]):
            pairs = zip(values.astype(float), frame.iloc[:, index].astype(float), strict=True)
            columns.append([with_error(*pair) for pair in pairs])
            index += 1
        else:
            columns.append([cell(value) for value in values])
        headings.append(frame.attrs.get("headings", {}).get(name, heading(name)))
        numeric.append(is_number or name in frame.attrs.get("numeric", ()))
    return Table(headings, [list(row) for row in zip(*columns, strict=True)], numeric)


def fields(record: Mapping[str, Any]) -> pd.DataFrame:
    """A record on its side: a row for each field that has a value."""
    table = readable(pd.DataFrame([record]))
    pairs = zip(table.headings, table.rows[0], strict=True)
    return pd.DataFrame([pair for pair in pairs if pair[1]], columns=["field", "value"])


def _holds_numbers(values: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(values.dropna().tolist())
    return kind in ("floating", "integer", "mixed-integer-float", "empty")
