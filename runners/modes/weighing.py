"""Measuring a peak: its shape, and then its mass."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, effective_size, log_standard_normal, log_sum_exp, normalised
from runners.densities.mixture import Mixture
from runners.modes.peaks import Peak
from runners.optimise import Function, bfgs, principal_axes, triangular

_SPAN = 1.0  # In standard deviations: a secant sees the bulk, where a tangent sees the summit.
_HESSIANS, _POLISH_STEPS = 6, 20
_ADAPTATIONS = 3


def shaped(peak: Peak, height: Function, free: Array, polish: bool) -> Peak:
    """With the optimiser's rough axes replaced by measured ones.

    The `free` coordinates get a Hessian. Steps, and a peak against a wall, get 1-d quadrature.
    To `polish` is to go on up a valley so narrow that the optimiser took its floor for the top.
    """
    summit, top, axes, stepped = peak.summit, peak.height, peak.axes * free, ~free
    for _ in range(_HESSIANS if free.any() else 0):
        measured = principal_axes(height, summit, axes[:, free], _SPAN)
        if measured is None:
            stepped = np.ones_like(free)
            break
        directions, sizes, _ = np.linalg.svd(measured[0], full_matrices=False)
        volume = np.log(np.linalg.svd(axes[:, free], compute_uv=False) + 1e-100).sum()
        axes[:, free] = directions * sizes.clip(1e-100, 1)
        # Axes that hardly change are right, or are held at the prior's width.
        settled = abs(np.log(sizes.clip(1e-100, 1)).sum() - volume) < 1 + free.sum() / 4
        if polish and not settled:
            found = bfgs(height, summit[None], free[None], 0.01, _POLISH_STEPS, axes=axes[None])
            summit, top = found.points[0], max(top, found.values[0])
        if settled:
            break
    log_likelihood, mean = float(top - log_standard_normal(summit)), summit.copy()
    if stepped.any():
        columns = np.flatnonzero(stepped)
        reach = np.geomspace(np.clip(peak.scales[columns] / 1000, 1e-40, 1e-3), 8, 32).T
        offsets = np.hstack([-reach[:, ::-1], reach])
        points = summit + offsets[..., None] * np.eye(len(mean))[columns, None]
        heights = height(points.reshape(-1, len(mean))).reshape(offsets.shape).clip(min=-1e100)
        weights = np.exp(heights - heights.max(axis=1, keepdims=True)) * np.gradient(
            offsets, axis=1
        )
        shifts = np.average(offsets, 1, weights)
        mean[columns] += shifts
        spread = np.sqrt(np.average((offsets - shifts[:, None]) ** 2, 1, weights))
        axes[:, columns] = np.eye(len(mean))[:, columns] * np.maximum(spread, reach[:, 0])
    return replace(peak, summit=summit, log_likelihood=log_likelihood, mean=mean, axes=axes)


def weighed(peak: Peak, height: Function, least_log_mass: float, rng: np.random.Generator) -> Peak:
    """With its mass by adaptive importance sampling."""
    dimension = len(peak.summit)
    size = 100 + 10 * dimension
    for remaining in range(_ADAPTATIONS, -1, -1):
        _, mean, axes = peak.tempered(1.0)
        density = Mixture.of(np.ones(1), mean[None], triangular(axes[None]))
        z = density.sample(size, rng)[0]
        log_weights = height(z) - density.log_density(z[None])[0] - np.log(size)
        peak = replace(peak, log_mass=float(log_sum_exp(log_weights)), measured=True)
        if not (remaining and peak.log_mass > least_log_mass):
            break
        weights = normalised(log_weights)
        if effective_size(weights) > size / 8:
            break
        weights = np.minimum(weights, np.sort(weights)[-dimension - 5]) + 1e-300
        # So few draws can only correct the shape, so it counts as 2 d of them.
        trust = effective_size(weights / weights.max())
        trust /= trust + 2 * dimension
        shift = trust * np.average(z - mean, 0, weights)
        deviations = (z - mean - shift).T * np.sqrt(trust * weights / weights.sum())
        axes = triangular(np.hstack([deviations, np.sqrt(1 - trust) * axes]))
        peak = replace(peak, mean=mean + shift, axes=axes)
    return peak
