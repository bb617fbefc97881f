"""RLR's ln Z and three cross-checks, each with errors from independent replicas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    """∫ E[ln L] dβ by trapezoids: in β up to the first rung, then in ln β.

    Its error leaves out the discretisation bias, which is often the larger.
    """
    peak, possible = traces.max(), np.isfinite(traces[0])
    depths = traces.clip(min=-1e100) - peak
    means = depths.mean(axis=2)
    means[0] = np.where(possible, depths[0], 0).mean(axis=1) / possible.mean()
    gaps = np.diff(np.log(betas[1:]))
    weights = np.concatenate([[0], betas[1:] * (np.pad(gaps, (1, 0)) + np.pad(gaps, (0, 1))) / 2])
    weights[:2] += betas[1] / 2
    integrals = weights @ means
    support = log_mean_exp(np.where(possible, 0.0, -np.inf))
    spread = (integrals - integrals.mean()) / len(integrals)
    return Replicated(peak + integrals.mean() + support.value, spread + support.influence)
