"""Residuals and error densities: the paper's Figures 3 and 4."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from runners.arrays import Array
from runners.problems.quasar.forms import FORMS
from runners.problems.quasar.notation import GROUP_NAMES
from tracker.papers.quasar.survey import EQUATOR_DEGREES, Survey
from tracker.problem import Options
from tracker.queries import StudyView
from tracker.style import COLOURS, GREY, new_figure

_EXAMPLES: dict[str, list[dict[str, float]]] = {
    "A: normal": [{"scatter": 0.5}, {"scatter": 2}, {"scatter": 1, "bias": 1}],
    "B: Voigt": [{"scatter": 0.5}, {"scatter": 2}, {"scatter": 1, "bias": 1}],
    "C: skew normal": [
        {"scatter": 1, "skew": 10},
        {"scatter": 2, "skew": -10},
        {"scatter": 2, "skew": 5, "bias": 2},
    ],
    "D: bimodal": [{"shift": 0.5}, {"shift": 2}, {"shift": 1.5, "eta": 0.3}],
}


def residuals(view: StudyView, options: Options) -> Figure:
    survey, figure = Survey.of(view, options), new_figure(11, 6.4)
    scaled = survey.equatorial_residuals()
    groups = [name for name in GROUP_NAMES.values() if name in set(scaled["group"])]
    colours = dict(zip(sorted(set(scaled["redshift"])), COLOURS, strict=False))
    reach = max(4, math.ceil(scaled["σ_obs"].abs().max()))
    edges, x = np.linspace(-reach, reach, 17), np.linspace(-reach, reach, 200)
    panels = figure.subplots(2, len(groups), sharex=True, squeeze=False)
    for row, scale in zip(panels, ("σ_obs", "σ_tot"), strict=True):
        for axes, group in zip(row, groups, strict=True):
            members = scaled[scaled["group"] == group]
            parts = [members.loc[members["redshift"] == name, scale] for name in colours]
            axes.hist(parts, edges, stacked=True, color=[*colours.values()], label=[*colours])
            axes.plot(x, len(members) * (edges[1] - edges[0]) * stats.norm.pdf(x), color="black")
            axes.set(title=f"{group} ({len(members)})", xlabel=f"residual / {scale}")
            axes.set_ylim(0, 1.7 * axes.get_ylim()[1])
            axes.locator_params(axis="y", integer=True)
            _quantile_plot(axes.inset_axes((0.7, 0.62, 0.3, 0.38)), members[scale].to_numpy())
        row[0].set_ylabel("absorbers")
    panels[0, 0].legend(frameon=False, loc="upper left")
    title = f"Residuals within {EQUATOR_DEGREES}° of the dipole's equator, and the standard normal"
    figure.suptitle(f"{title}\n{survey.note}", fontsize="medium")
    return figure


def densities(view: StudyView, options: Options) -> Figure:
    figure, x = new_figure(10, 6.4), np.linspace(-7, 7, 400)
    panels = figure.subplots(2, 2, sharex=True, sharey=True).flat
    for axes, (title, examples) in zip(panels, _EXAMPLES.items(), strict=True):
        for example in examples:
            biased = "bias" in example or "eta" in example
            name = title[0] if biased else f"{title[0]}0"
            p = {key: np.array([[value]], float) for key, value in example.items()}
            density = np.exp(FORMS[name].log_density(x[None], np.ones(len(x)), p)[0])
            values = ", ".join(f"{key} {value:g}" for key, value in example.items())
            axes.plot(x, density, linewidth=2.5 if biased else 1, label=f"{name}: {values}")
        axes.axvline(0, color=GREY, linewidth=0.5, ymax=0.75)
        axes.set(title=title, xlabel="total error [10⁻⁵]", ylabel="density [10⁵]", ylim=(0, 0.5))
        axes.legend(frameon=False, fontsize="small", loc="upper left")
        axes.label_outer()
    figure.suptitle("The error forms at σ_obs = 10⁻⁵; thin lines are unbiased")
    return figure


def _quantile_plot(axes: Axes, values: Array) -> None:
    expected = stats.norm.ppf((np.arange(len(values)) + 0.5) / len(values))
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    axes.plot(expected, np.sort(values), "k.", markersize=3)
    axes.set(xlim=(-3, 3), xticks=[-2, 0, 2])
    axes.set_ylim(np.array([-1.1, 1.1]) * max(3, np.abs(values).max()))
    axes.set_xlabel("normal quantile", fontsize="x-small", labelpad=0)
    axes.tick_params(labelsize="x-small")
