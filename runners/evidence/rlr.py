"""Reverse logistic regression (Geyer 1994; Cameron & Pettitt, Eq. 8), also known as MBAR."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array, log_power, log_sum_exp


@dataclass(frozen=True)
class Regression:
    """The solution for K rungs and n draws.

    Attributes:
        log_normalisers: (K,). The first rung's (the prior) and the last's (the reference) are 0.
        log_pooled: (n,), ln Σ count × density over the rungs, relative to the prior.
        shares: (K, n), the chance that each rung made each draw, were its label lost.
    """

    log_normalisers: Array
    log_pooled: Array
    shares: Array

    @property
    def log_z(self) -> float:
        return float(self.log_normalisers[-2])

    def weights(self, beta: float, log_likelihood: Array) -> Array:
        """Weights, the largest being 1, that make the pooled draws a sample at `beta`."""
        log_weights = log_power(beta, log_likelihood) - self.log_pooled
        return np.exp(log_weights - log_weights.max())

    def influence(self, rung: Array, replica: Array) -> Array:
        """Each replica's first-order share, (R, K), of the error of `log_normalisers`."""
        rungs, replicas = len(self.shares), replica.max() + 1
        found = np.array([np.bincount(replica, share, replicas) for share in self.shares])
        made = np.bincount(rung * replicas + replica, minlength=rungs * replicas)
        residuals = found - made.reshape(rungs, replicas)
        influence = np.zeros((replicas, rungs))
        influence[:, 1:-1] = np.linalg.solve(_curvature(self.shares), residuals[1:-1]).T
        return influence - influence.mean(axis=0)

    def overlap(self) -> Array:
        """Between each tempered rung and the next: 1 if they are the same, 0 if disjoint."""
        hot, cold = self.shares[:-2], self.shares[1:-1]
        hot, cold = hot / hot.sum(axis=1, keepdims=True), cold / cold.sum(axis=1, keepdims=True)
        return np.minimum(hot, cold).sum(axis=1)


def log_densities(betas: Array, log_likelihood: Array, log_reference: Array) -> Array:
    """Each rung's unnormalised ln density relative to the prior, (K, n)."""
    densities = np.empty((len(betas) + 1, len(log_likelihood)))
    densities[0], densities[-1] = 0.0, log_reference
    np.multiply(betas[1:, None], log_likelihood, out=densities[1:-1])
    return densities


def lose_labels(densities: Array, counts: Array, log_normalisers: Array) -> Regression:
    """The pooled density and the rungs' shares, for given normalisers."""
    with np.errstate(divide="ignore"):
        shares = densities + (np.log(counts) - log_normalisers)[:, None]
    peak = shares.max(axis=0)
    shares -= peak
    np.exp(np.maximum(shares, -200, out=shares), out=shares)  # Denormal numbers are slow.
    total = shares.sum(axis=0)
    shares /= total
    return Regression(log_normalisers, peak + np.log(total), shares)


def solve(betas: Array, log_likelihood: Array, log_reference: Array, rung: Array) -> Regression:
    """Find the tempered rungs' normalisers, by Newton's method on Geyer's convex objective."""
    counts = np.bincount(rung, minlength=len(betas) + 1)
    densities = log_densities(betas, log_likelihood, log_reference)
    start = _first_guess(betas, log_likelihood, log_reference, rung)
    fit = lose_labels(densities, counts, start)
    for _ in range(200):
        excess = fit.shares[1:-1].sum(axis=1) - counts[1:-1]
        step = np.pad(np.linalg.solve(_curvature(fit.shares), excess), 1)
        if np.abs(step).max() < 1e-7 + 1e-14 * np.abs(start).max():
            break
        fit = _descend(fit, step, densities, counts)
    return fit


def _first_guess(betas: Array, log_likelihood: Array, log_reference: Array, rung: Array) -> Array:
    """By stepping stones. The widest gap makes up their difference from the reference's ln Z."""

    def log_mean(values: Array) -> float:
        return float(log_sum_exp(values) - np.log(len(values)))

    possible = np.isfinite(log_likelihood)
    stones, widths = np.zeros((2, len(betas) - 1))
    for hot, gap in enumerate(np.diff(betas)):
        stone = log_mean(gap * log_likelihood[rung == hot])
        stones[hot] = stone if np.isfinite(stone) else -np.log(len(rung))
        widths[hot] = abs(-log_mean(-gap * log_likelihood[rung == hot + 1]) - stones[hot])
    if (drawn := rung == len(betas))[possible].any():
        ratios = (log_likelihood - np.where(possible, log_reference, 0))[drawn]
        stones[widths.argmax()] += log_mean(ratios) - stones.sum()
    return np.concatenate([[0], np.cumsum(stones), [0]])


def _descend(fit: Regression, step: Array, densities: Array, counts: Array) -> Regression:
    longest = np.abs(step).max()
    if longest > 5:
        # Far from the solution Newton's step is wild, and the paper's recursion is sure.
        recursed = log_sum_exp(densities[1:-1] - fit.log_pooled, axis=1)
        fit = lose_labels(densities, counts, np.pad(recursed, 1))
        step = step * (5 / longest)
    for _ in range(12):
        # Shares rescale exactly, which spares an exponential of the whole table.
        scale = np.exp(-step)
        total = scale @ fit.shares
        if longest < 1e-3 or np.log(total).sum() + counts @ step < 0:
            shares = fit.shares * scale[:, None]
            shares /= total
            return Regression(fit.log_normalisers + step, fit.log_pooled + np.log(total), shares)
        step = step / 2
    return fit


def _curvature(shares: Array) -> Array:
    free = shares[1:-1]
    # The small ridge makes rungs that do not overlap give a huge error, not a singular matrix.
    return np.diag(free.sum(axis=1) * (1 + 1e-12) + 1e-12) - free @ free.T
