"""A sweep's table."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from pandas import DataFrame

from tracker.analysis.sweep.evidences import Evidences
from tracker.analysis.sweep.ranges import Point
from tracker.queries.bayes_factors import NEITHER
from tracker.queries.comparison import names
from tracker.queries.scales import Scale

COLUMNS = (
    *("log_bayes_factor", "error", "ess", "pareto_k", "reliable", "favours", "label", "method"),
    *("reason", "log_z_a", "log_z_a_error", "log_z_b", "log_z_b_error", "run_a", "run_b"),
)
STORED, FRESH, REWEIGHTED = "stored run", "fresh run", "reweighted"
FROM_FRESH = "reweighted from a fresh run"


def sweep_table(
    sides: Sequence[Evidences], points: Sequence[Point], scale: Scale, fresh: Collection[int]
) -> DataFrame:
    """`fresh` holds the ids of the runs that the sweep made."""
    rows = [point | _row(sides, point, scale, fresh) for point in points]
    return DataFrame(rows, columns=[*points[0], *COLUMNS])


def _row(
    sides: Sequence[Evidences], point: Point, scale: Scale, fresh: Collection[int]
) -> dict[str, Any]:
    a, b = priors = [side.at(point) for side in sides]
    labels = names(sides[0].cell, sides[1].cell)
    reasons = [
        f"{label}: {swept.estimate.reason}"
        for label, swept in zip(labels, priors, strict=True)
        if not swept.estimate.reliable
    ]
    if difference := a.observed.difference(b.observed):
        reasons = [f"not comparable: {difference}"]
    row = {
        "ess": np.round(min(a.estimate.ess, b.estimate.ess)),
        "pareto_k": np.fmax(a.estimate.pareto_k, b.estimate.pareto_k),
        "reliable": not reasons,
        "reason": "; ".join(reasons),
        "run_a": a.run.id,
        "run_b": b.run.id,
    }
    if reasons:
        return row | {"favours": "", "label": "", "method": ""}
    value = a.estimate.log_z - b.estimate.log_z
    same = a.run.id == b.run.id and value == 0
    uses_fresh = a.run.id in fresh or b.run.id in fresh
    methods = (STORED, FRESH) if a.exact and b.exact else (REWEIGHTED, FROM_FRESH)
    return row | {
        "log_bayes_factor": value,
        "error": 0.0 if same else math.hypot(a.estimate.error, b.estimate.error),
        "favours": NEITHER if value == 0 else labels[value < 0],
        "label": scale.label(value),
        "method": methods[uses_fresh],
        "log_z_a": a.estimate.log_z,
        "log_z_a_error": a.estimate.error,
        "log_z_b": b.estimate.log_z,
        "log_z_b_error": b.estimate.error,
    }
