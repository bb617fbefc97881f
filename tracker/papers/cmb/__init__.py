"""Land & Magueijo's comparison of models for the CMB's "axis of evil"."""

from runners.problems.cmb import HYPOTHESES, build
from tracker.papers.deferred import deferred
from tracker.problem import Problem

PROBLEM = Problem(
    build,
    version="1",
    hypotheses=list(HYPOTHESES),
    load=deferred("cmb.skies:load"),
    datasets={
        f"planck2018_{method}": deferred(f"cmb.planck:{method}")
        for method in ("smica", "nilc", "sevem", "commander")
    },
    diagnostics={
        "axis-statistics": deferred("cmb.axes:axis_statistics"),
        "multipole-fits": deferred("cmb.axes:multipole_fits"),
        "common-axis": deferred("cmb.axes:common_axis"),
        "model-comparison": deferred("cmb.comparison:model_comparison"),
    },
    figures={"power-ratio": deferred("cmb.figures:power_ratio")},
)
