"""Small pieces that the benchmarks' models share."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from runners.arrays import Array, Parameters


def data_path(name: str) -> Path:
    return Path(os.environ.get("TRACKER_DATA_DIR", "")) / name


def read_table(name: str) -> pd.DataFrame:
    return pd.read_csv(data_path(name))


def log_normal(x: Array | float, mean: Array | float, sd: Array | float) -> Array:
    return -0.5 * ((x - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))


def uniform(low: float, high: float) -> Any:
    return stats.uniform(low, high - low)


def numbered(stem: str, count: int, prior: Any) -> dict[str, Any]:
    """The same prior for `stem`0, `stem`1, …"""
    return {f"{stem}{index}": prior for index in range(count)}


def stacked(p: Parameters, stem: str, count: int) -> Array:
    """The parameters `stem`0, `stem`1, … as columns."""
    return np.column_stack([p[f"{stem}{index}"] for index in range(count)])


def softplus(x: Array) -> Array:
    """ln(1 + eˣ) to an absolute 1e-16, several times faster than `logaddexp`."""
    return np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))
