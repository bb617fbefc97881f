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
        "axis-statistics": deferred(
            "cmb.axes:axis_statistics", "The statistic r_l, with its axis and runner-up (Table 1)."
        ),
        "planarity-statistics": deferred(
            "cmb.axes:planarity_statistics", "The statistic q_l, with its axis (Eq. 1)."
        ),
        "multipole-fits": deferred(
            "cmb.axes:multipole_fits", "The best fit of each multipole alone (Table 3)."
        ),
        "common-axis": deferred(
            "cmb.axes:common_axis", "The best fit of the multipoles about one axis (Table 4)."
        ),
        "model-comparison": deferred(
            "cmb.comparison:model_comparison",
            "H_f, H^AIC, H^BIC and ln B against the isotropic sky (Tables 2 and 5).",
        ),
    },
    figures={
        "power-ratio": deferred(
            "cmb.figures:power_ratio",
            "The share of a multipole's power in its strongest m about each axis (Figure 1).",
        )
    },
)
