"""The posteriors of the unexplained errors: the paper's Figures 5 to 7."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import stats

from runners.arrays import Array
from runners.problems.quasar import systematics
from runners.problems.quasar.forms import FORMS
from runners.problems.quasar.notation import GROUP_NAMES, parse_error_model
from tracker.analysis.posterior import load_posterior
from tracker.errors import TrackerError
from tracker.papers.selection import draws_of, named_cells, trusted_cells
from tracker.problem import Options
from tracker.queries import Cell, StudyView
from tracker.style import COLOURS, new_figure

_LINES = {"null": "--", "monopole": ":", "dipole": "-"}


def widths(view: StudyView, options: Options) -> Figure:
    title = "Width of the unexplained error: its standard deviation, or form B's half width"
    return _posteriors(view, _cells(view, options), "width", title)


def biases(view: StudyView, options: Options) -> Figure:
    cells = [cell for cell in _cells(view, options) if cell.error_model.count("0") < 3]
    title = "Bias of the unexplained error: its mode, or form D's mean"
    return _posteriors(view, cells, "bias", title)


def _cells(view: StudyView, options: Options) -> list[Cell]:
    """Those named; or, as in the paper, null and dipole under one form throughout."""
    if named := named_cells(view, options):
        return named
    cells = trusted_cells(view, options)
    cells = [cell for cell in cells if cell.hypothesis != "monopole"] or cells
    alike = [cell for cell in cells if len({*parse_error_model(cell.error_model).values()}) == 1]
    return alike or cells[:16]


def _posteriors(view: StudyView, cells: list[Cell], quantity: str, title: str) -> Figure:
    """One panel for each error model, with a curve for each group and hypothesis."""
    names = sorted(dict.fromkeys(cell.error_model for cell in cells), key=lambda name: "0" in name)
    if not names:
        raise TrackerError("This figure needs a run with a biased error model, such as AAA.")
    columns, rows = min(len(names), 4), math.ceil(len(names) / 4)
    figure = new_figure(max(3 * columns, 9), 2.6 * rows + 1)
    colours = dict(zip(GROUP_NAMES, COLOURS, strict=False))
    for position, name in enumerate(names, start=1):
        axes, forms = figure.add_subplot(rows, columns, position), parse_error_model(name)
        for cell in (cell for cell in cells if cell.error_model == name):
            draws = draws_of(load_posterior(view, cell), 12_000)
            for group, form in forms.items():
                if quantity == "width":
                    curve = _marginal(systematics.width(form, group, draws), positive=True)
                elif FORMS[form].biased:
                    curve = _marginal(systematics.offset(form, group, draws), positive=False)
                else:
                    continue
                axes.plot(*curve, _LINES[cell.hypothesis], color=colours[group])
        unit = {0: "10⁻⁵", 3: "σ_obs"}.get(name.count("D"), "10⁻⁵; σ_obs for D")
        axes.set(title=name, xlabel=f"{quantity} [{unit}]", yticks=[], ylim=(0, None))
        axes.set_ylabel("posterior density" if position % 4 == 1 else "")
    shown = [name for name in _LINES if any(cell.hypothesis == name for cell in cells)]
    handles = [Line2D([], [], color=colours[key], label=name) for key, name in GROUP_NAMES.items()]
    handles += [Line2D([], [], color="black", ls=_LINES[name], label=name) for name in shown]
    figure.legend(handles=handles, loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(title + ", simulated data" * cells[0].simulated)
    return figure


def _marginal(values: Array, positive: bool) -> tuple[Array, Array]:
    x = np.linspace(np.quantile(values, 0.001), np.quantile(values, 0.999), 120)
    kernel = stats.gaussian_kde(values)
    return x, kernel(x) + kernel(-x) if positive else kernel(x)
