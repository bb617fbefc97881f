"""RLR's ln Z and three cross-checks, each with errors from independent replicas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import exprel

from runners.arrays import Array, log_sum_exp
from runners.evidence.draws import Draws
from runners.evidence.rlr import Regression


@dataclass(frozen=True)
class Replicated:
    """An estimate, and each replica's first-order share of its error, along the first axis."""

    value: Array
    influence: Array

    @property
    def error(self) -> float:
        return standard_error(self.influence)

    def __sub__(self, other: "Replicated") -> "Replicated":
        return Replicated(self.value - other.value, self.influence - other.influence)

    def __getitem__(self, index: int) -> "Replicated":
        return Replicated(self.value[index], self.influence[:, index])

    @classmethod
    def mean(cls, blocks: Sequence["Replicated"]) -> "Replicated":
        """Over successive blocks of the same replicas."""
        values, influences = [b.value for b in blocks], [b.influence for b in blocks]
        return cls(np.mean(values, axis=0), np.mean(influences, axis=0))


def standard_error(influence: Array) -> float:
    replicas = len(influence)
    return float(np.sqrt(influence.var() * replicas**2 / max(replicas - 1, 1)))


def estimate(betas: Array, draws: Draws, regression: Regression) -> dict[str, Replicated]:
    """`normalisers`, of every rung by RLR, and the cross-checks on ln Z that these draws allow."""
    influence = regression.influence(draws.rung, draws.replica)
    traces = np.array([by_replica(draws, draws.log_likelihood, k) for k in range(len(betas))])
    estimates = {"normalisers": Replicated(regression.log_normalisers, influence)}
    if np.isfinite(traces[0]).any():
        estimates["stepping_stone"] = stepping_stone(betas, traces)
        estimates["thermodynamic"] = thermodynamic(betas, traces)
    ratios = by_replica(draws, draws.log_importance, len(betas))
    if np.isfinite(ratios).any():
        estimates["importance"] = log_mean_exp(ratios)
    return estimates


def by_replica(draws: Draws, values: Array, rung: int) -> Array:
    """One rung's values, (R, steps, ...), in the order in which each replica drew them."""
    index = np.flatnonzero(draws.rung == rung)
    index = index[np.argsort(draws.replica[index], kind="stable")]
    return values[index.reshape(draws.replica.max() + 1, -1)]


def log_mean_exp(values: Array) -> Replicated:
    """ln of the mean of exp(values), which have shape (R, steps)."""
    sums = log_sum_exp(values, axis=1)
    total = log_sum_exp(sums)
    return Replicated(total - np.log(values.size), np.exp(sums - total) - 1 / len(sums))


def stepping_stone(betas: Array, traces: Array) -> Replicated:
    """Xie et al. 2011, from each tempered rung's ln L, (rungs, R, steps)."""
    stones = [log_mean_exp(gap * trace) for gap, trace in zip(np.diff(betas), traces, strict=False)]
    return Replicated(np.sum([s.value for s in stones]), np.sum([s.influence for s in stones], 0))


def thermodynamic(betas: Array, traces: Array) -> Replicated:
    """∫ E[ln L] dβ, taking 1 / (max ln L − E[ln L]) as linear between rungs, as for a normal.

    Its error leaves out the discretisation bias, which is often the larger.
    """
    peak, possible = traces.max(), np.isfinite(traces[0])
    depths = peak - traces.clip(min=-1e100)
    means = depths.mean(axis=2)
    means[0] = np.where(possible, depths[0], 0).mean(axis=1) / possible.mean()

    def integral(levels: Array) -> Array:
        logs = np.log(levels.clip(min=1e-100))
        return np.diff(betas) @ (np.exp(logs[1:]) / exprel(np.diff(logs, axis=0)))

    # A replica's share of the error is how far it alone pulls the integral from the average's.
    average = means.mean(axis=1, keepdims=True)
    whole = integral(average)[0]
    spread = whole - integral(average + (means - average) / means.shape[1])
    support = log_mean_exp(np.where(possible, 0.0, -np.inf))
    return Replicated(peak - whole + support.value, spread + support.influence)
