"""Where the data fall among a model's own replicates of them."""

import numpy as np
from matplotlib.figure import Figure

from tracker.analysis.diagnose import diagnose
from tracker.analysis.diagnose.predictive import EXTREME
from tracker.figures import request
from tracker.problem import Options
from tracker.queries import StudyView
from tracker.style import new_figure


def figure(view: StudyView, options: Options) -> Figure:
    """Posterior-predictive p-values of one or two models."""
    named, dataset = request.models(options, most=2), request.dataset(options)
    a, b, *_ = (*named, None, None)
    table = diagnose(view, a, b, only="predictive", dataset=dataset)["predictive"].table
    places = {name: row for row, name in enumerate(dict.fromkeys(table["statistic"]))}
    result = new_figure(7, 1.6 + 0.25 * len(places))
    axes = result.subplots()
    # The logit axis spreads the tails, where it matters; 0 and 1 are drawn at its ends.
    end = EXTREME / 10
    for (model, rows), marker in zip(table.groupby("model", sort=False), "oD", strict=False):
        values = np.clip(rows["p_value"], end, 1 - end)
        axes.plot(values, rows["statistic"].map(places), marker, ms=5, alpha=0.8, label=model)
    axes.set(xscale="logit", xlim=(end / 1.5, 1 - end / 1.5), ylim=(len(places) - 0.5, -0.5))
    axes.axvspan(end / 2, EXTREME, color="0.85", zorder=0, label="extreme")
    axes.axvspan(1 - EXTREME, 1 - end / 2, color="0.85", zorder=0)
    ticks = [end, EXTREME, 0.1, 0.5, 0.9, 1 - EXTREME, 1 - end]
    axes.set_xticks(ticks, [f"≤ {end:g}", *(f"{t:g}" for t in ticks[1:-1]), f"≥ {1 - end:g}"])
    axes.minorticks_off()
    axes.set_yticks(list(places.values()), list(places))
    axes.grid(axis="y", color="0.92")
    axes.set_xlabel("share of replicates above the data")
    result.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    simulated = any(cell.simulated for cell in view.where(dataset=dataset))
    result.suptitle(
        f"{view.record.name}: posterior-predictive checks" + ", simulated data" * simulated
    )
    return result
