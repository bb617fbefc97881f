"""The checks of §2.3–2.5, as tables. Each table's `attrs["notes"]` says how to read it."""

import numpy as np
from pandas import DataFrame
from scipy import stats

from runners.problems.quasar.model import UNITS
from runners.problems.quasar.pairs import match_absorbers
from tracker.errors import TrackerError
from tracker.papers.quasar.survey import EQUATOR_DEGREES, Survey
from tracker.problem import Options
from tracker.queries import StudyView


def dipole(view: StudyView, options: Options) -> DataFrame:
    survey = Survey.of(view, options)
    fit = survey.dipole
    rows = [(name, value, fit.errors[name], UNITS[name]) for name, value in fit.values.items()]
    table = DataFrame(rows, columns=["parameter", "value", "error", "unit"])
    chi_squared = ((fit.residuals / survey.table["total"]) ** 2).sum()
    table.attrs["notes"] = [
        f"RA is {fit.values['ra'] / 15:.1f} h. "
        f"χ² is {chi_squared:.1f} on {len(fit.residuals) - 4} degrees of freedom.",
        survey.note,
    ]
    return table


def residuals(view: StudyView, options: Options) -> DataFrame:
    scaled = Survey.of(view, options).equatorial_residuals()
    long = scaled.melt(["group", "redshift"], var_name="scaled_by")
    table = (
        long.groupby(["scaled_by", "group", "redshift"])["value"]
        .agg(absorbers="size", mean="mean", sd="std", skewness="skew")
        .reset_index()
    )
    table.attrs["notes"] = [
        f"Within {EQUATOR_DEGREES}° of the fitted dipole's equator. Normal errors of the right "
        "size have mean 0, sd 1 and skewness 0.",
        "`tracker plot STUDY residuals` draws them, with Q-Q plots.",
    ]
    return table


def twice_observed(view: StudyView, options: Options) -> DataFrame:
    survey = Survey.of(view, options)
    table = survey.table
    at_vlt = (table["group"] == "vlt").to_numpy()
    rows = match_absorbers(survey.directions, table["z"].to_numpy(), at_vlt)
    keck, vlt = (table.iloc[members].reset_index(drop=True) for members in rows)
    if keck.empty:
        raise TrackerError("No absorber of this catalogue was observed by both telescopes.")
    pairs = {
        "quasar": keck["name"],
        "z": keck["z"],
        "da_keck": keck["da"],
        "da_vlt": vlt["da"],
        "scaled_difference": (keck["da"] - vlt["da"]) / np.hypot(keck["total"], vlt["total"]),
    }
    result = DataFrame(pairs).sort_values("scaled_difference", ignore_index=True)
    result.attrs["notes"] = ["The difference is Keck − VLT, over its total error."]
    return result


def wilcoxon(view: StudyView, options: Options) -> DataFrame:
    differences = twice_observed(view, options)["scaled_difference"]
    test = {
        "pairs": len(differences),
        "negative": int((differences < 0).sum()),
        "p_keck_lower": stats.wilcoxon(differences, alternative="less").pvalue,
        "p_two_sided": stats.wilcoxon(differences).pvalue,
    }
    return DataFrame([test])
