"""The fitted laws: their parameters, and what they predict."""

import numpy as np
from pandas import DataFrame

from runners.arrays import Array, Parameters
from runners.problems.solar import LAWS
from tracker.papers.options import choice
from tracker.papers.selection import named_cells, preferring, trusted_cells
from tracker.problem import Options
from tracker.queries import Cell, StudyView
from tracker.store.details import details_of

QUANTILES = {"q025": 0.025, "q16": 0.16, "median": 0.5, "q84": 0.84, "q975": 0.975}


def chosen_cells(view: StudyView, options: Options) -> list[Cell]:
    """The models that are named, or else every law under the option `error_model`."""
    if named := named_cells(view, options):
        return named
    cells = preferring(trusted_cells(view, options), error_model="scatter")
    valid = dict.fromkeys(cell.error_model for cell in cells)
    error_model = choice(options, "error_model", cells[0].error_model, valid)
    return [cell for cell in cells if cell.error_model == error_model]


def best_fits(view: StudyView, options: Options) -> DataFrame:
    cells = chosen_cells(view, options)
    details = details_of(view.workspace.store, [cell.runs[0].id for cell in cells])
    table = DataFrame(
        (
            (cell.dataset, cell.label, each.name, each.max_likelihood, each.sd, each.unit)
            for cell in cells
            for each in details[cell.runs[0].id].summaries
        ),
        columns=["dataset", "model", "parameter", "best_fit", "error", "unit"],
    )
    table.attrs["notes"] = [
        "The best fit is the likelihood's maximum within the prior, and the error the posterior's "
        "standard deviation. Choose others with --dataset and --set error_model=NAME."
    ]
    return table


def predicted(hypothesis: str, x: Array, draws: Parameters, scatter: bool) -> DataFrame:
    """Posterior `QUANTILES` of the law at each x or, with `scatter`, of a new value there."""
    p = {name: values[:, None] for name, values in draws.items()}
    # One noise draw serves every x, which keeps a band's edges smooth.
    noise = np.random.default_rng(0).normal(0, p["sigma"]) if scatter else 0
    parts = [
        np.quantile(LAWS[hypothesis].predict(part, p) + noise, list(QUANTILES.values()), axis=0)
        for part in np.array_split(x, len(x) // 256 + 1)
    ]
    return DataFrame(np.hstack(parts).T, columns=list(QUANTILES))
