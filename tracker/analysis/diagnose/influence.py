"""How ln B, or one model's ln Z, changes when an observation or a group is left out."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pandas import DataFrame

from runners.arrays import Array
from runners.evidence.leaving_out import LeavingOut
from runners.evidence.reweighting import Reweighted
from tracker.analysis.posterior import Posterior
from tracker.errors import TrackerError


class Influence:
    """Of two posteriors, ln B of the first over the second; of one, its ln Z."""

    def __init__(self, posteriors: Sequence[Posterior]) -> None:
        self._posteriors = posteriors

    def by_observation(self) -> DataFrame:
        """The unreliable come first, as they may matter most; then by the size of the change."""
        size = self._models[0].observations
        table = self._table(list(zip(*(model.each() for model in self._models), strict=True)))
        numbers = np.arange(1, size + 1)
        labels, groups = self._names("labels"), self._names("groups")
        table.insert(0, "observation", numbers.astype(str) if labels is None else labels)
        if groups is not None:
            table.insert(1, "group", groups)
        table.insert(0, "number", numbers)
        return table.sort_values(
            "change",
            key=abs,
            ascending=False,
            na_position="first",
            kind="stable",
            ignore_index=True,
        )

    def by_group(self) -> DataFrame:
        if (groups := self._names("groups")) is None:
            raise TrackerError("This needs each observation's group: give the Model `groups`.")
        if not all(model.additive for model in self._models):
            raise TrackerError(
                "The observations' ln L do not add up to the whole, so neither do a group's. To "
                "leave a group out, run a study on the data without it."
            )
        members = {name: np.flatnonzero(groups == name) for name in dict.fromkeys(groups.tolist())}
        table = self._table([[m.without(rows) for m in self._models] for rows in members.values()])
        table.insert(0, "group", list(members))
        table.insert(1, "observations", [len(rows) for rows in members.values()])
        return table

    @cached_property
    def _models(self) -> list[LeavingOut]:
        rng = np.random.default_rng(0)
        models = [LeavingOut(each.chain.pool, each.model, rng) for each in self._posteriors]
        first, last = self._posteriors[0].model, self._posteriors[-1].model
        # Comparable models may list the same values in another order.
        in_order = first.observed is None or np.allclose(
            np.ravel(first.observed), np.ravel(last.observed)
        )
        if models[0].observations != models[-1].observations or not in_order:
            raise TrackerError("The two models must list the same observations in the same order.")
        return models

    def _names(self, attribute: str) -> Array | None:
        size = self._models[0].observations
        for posterior in self._posteriors:
            if (names := getattr(posterior.model, attribute)) is not None:
                if len(names) != size:
                    raise TrackerError(
                        f"{posterior.cell.label} has {len(names)} {attribute}, but `pointwise` "
                        f"gives {size} observations. Give one for each."
                    )
                return np.array([str(name) for name in names])
        return None

    def _table(self, results: Sequence[Sequence[Reweighted]]) -> DataFrame:
        cells = [posterior.cell for posterior in self._posteriors]
        table = DataFrame([self._row(parts) for parts in results])
        if len(cells) == 2:
            whole = cells[0].evidence - cells[1].evidence
            note = (
                f"Change: ln B of {cells[0].label} over {cells[1].label} without it, less ln B with "
                f"it ({whole.value:+.2f}). Below 0, it supports {cells[0].label}."
            )
            table.insert(2, "log_bayes_factor", whole.value + table["change"])
            table.insert(3, "log_bayes_factor_error", np.hypot(whole.error, table["error"]))
        else:
            note = (
                f"Change: ln Z of {cells[0].label} without it, less ln Z with it. That is minus ln "
                "of its predictive density given the rest: the higher, the more surprising."
            )
        table.attrs = {"notes": [note], "headings": {"log_bayes_factor": "ln B without it"}}
        if unreliable := int((~table["reliable"]).sum()):
            table.attrs["notes"].append(
                f"The stored draws cannot support {unreliable} of the {len(table)}: the posterior "
                "moves too far. A study on the data without one gives its value."
            )
        return table

    def _row(self, parts: Sequence[Reweighted]) -> dict[str, Any]:
        pairs = zip(self._posteriors, parts, strict=True)
        reason = "; ".join(f"{each.cell.label}: {p.reason}" for each, p in pairs if p.reason)
        change = parts[0].shift - sum(part.shift for part in parts[1:])
        return {
            "change": np.nan if reason else change,
            "error": np.nan if reason else np.linalg.norm([part.shift_error for part in parts]),
            "ess": np.floor(min(part.ess for part in parts)),
            "pareto_k": np.fmax(parts[0].pareto_k, parts[-1].pareto_k),
            "reliable": not reason,
            "reason": reason,
        }


def abridged(name: str, table: DataFrame, top: int) -> DataFrame:
    """One of `diagnose`'s tables for people. Of observations, only the `top` of each kind stay."""
    if name not in ("observations", "groups") or "change" not in table:
        return table
    shown = table.groupby("reliable").head(top) if name == "observations" else table
    spare = ["number", "pareto_k", "reliable", *["reason"] * bool(table["reliable"].all())]
    shown = shown.drop(columns=spare, errors="ignore")
    more = [f"These are {len(shown)} of the {len(table)}, by the size of the change."]
    shown.attrs = table.attrs | {"notes": table.attrs["notes"] + more * (len(shown) < len(table))}
    return shown
