"""Extending the reference to what its own draws show it to neglect: ridges, and minor peaks.

A fit to the whole posterior cannot spare a component for a thousandth of it. So here components
are added one by one at the heaviest draws (incremental mixture importance sampling; Raftery & Bao
2010), and each then learns from its own draws alone (population Monte Carlo; Cappé et al. 2008).
"""

from dataclasses import replace
from functools import partial

import numpy as np

from runners.arrays import Array, effective_size, log_standard_normal
from runners.densities.fitting import denoised
from runners.densities.mixture import Mixture
from runners.densities.product import product_of
from runners.evaluator import Evaluator
from runners.optimise import Function, quadratic, triangular
from runners.run import Run

_HEAVY = 5.0  # A ratio of posterior to reference at which a draw may start a component
_LIGHT = 0.3  # Draws below this ratio are thinned: they tell little, and are most of the work.
_MOST_DRAWS = 12_000  # After thinning, which bounds memory
_MOST_COMPONENTS = 1024  # Likewise
_DRAWS_FOR_EACH = 700  # A batch starts one component for so many draws, up to:
_MOST_NEW = 100
_NEW_DRAWS = 120  # What a new component needs of the next batch, to find its shape
_FEW_DRAWS = 10  # A component with fewer says nothing of the weight that it should have.
_HESSIANS = 3
_FLAT = 0.4  # The least curvature, so that a width grows by half at most with each Hessian
_STEEP = 4.0  # A curvature that shows the last shape to have been too wide
_TANGENT = 2e-5  # A step, in widths, whose second difference is still well above rounding


def extended(run: Run, mixture: Mixture, z: Array, ratios: Array) -> Mixture:
    """Given its own draws z, and the `ratios` of the posterior's density to its own at them."""
    count, least = len(z), max(_LIGHT, ratios.clip(max=_HEAVY).sum() / _MOST_DRAWS)
    kept = run.rng.random(count) * least < ratios
    z, ratios, weights = z[kept], ratios[kept], ratios[kept].clip(min=least) / count
    if not len(z):
        return mixture
    plain = replace(mixture, defensive=None)
    memberships = np.hstack([plain.memberships(z[i : i + 500]) for i in range(0, len(z), 500)])
    # A draw that only the defensive density explains must not pull a component out of shape.
    own = np.exp((plain.log_density(z[None]) - mixture.log_density(z[None]))[0].clip(max=0))
    folded = mixture.folding.fold(z)
    points = np.array([folded, mixture.warp.straighten(folded[None])[0][0]])
    # Stressing the draws that the reference neglects lowers the variance, as a plain fit does not.
    updated = _reshaped(mixture, points, memberships, own * weights * np.sqrt(ratios.clip(1, 50)))
    updated = _reweighted(
        updated, memberships @ (own * weights * ratios.clip(max=count / 30)), count
    )
    product = product_of(updated)
    waiting = np.argsort(-ratios)[: (ratios > _HEAVY).sum()]
    dimension, last_call = mixture.dimension, run.evaluator.calls + count / 2
    new: list[tuple[float, Array, Array, bool]] = []
    while len(waiting) and len(new) < min(count / _DRAWS_FOR_EACH, _MOST_NEW):
        parent = memberships[:, waiting[0]].argmax()
        warped = bool(mixture.warped[0, parent])
        u, height = points[int(warped), waiting], partial(_height, run.evaluator, mixture, warped)
        mean, factor = _local_normal(height, u[0], mixture.factors[0, parent])
        near = (np.linalg.solve(factor, (u - mean).T) ** 2).sum(axis=0) < 2 * dimension + 4
        near[0] = True
        new.append((weights[waiting[near]].sum(), mean, factor, warped))
        waiting = waiting[~near] if run.evaluator.calls < last_call else waiting[:0]
    if not new:
        return replace(updated, defensive=product)
    shares, means, factors, flags = map(np.array, zip(*new, strict=True))
    shares = shares.clip(_NEW_DRAWS / count, 3 * _NEW_DRAWS / count)
    updated = updated.heaviest(_MOST_COMPONENTS - len(new)).plus(shares, means, factors, flags)
    return replace(updated, defensive=product)


def _reshaped(mixture: Mixture, points: Array, memberships: Array, weights: Array) -> Mixture:
    """One step of EM, in which a component keeps whatever its draws cannot tell from chance."""
    means, factors, dimension = mixture.means.copy(), mixture.factors.copy(), mixture.dimension
    units = np.eye(dimension)
    for index, shares in enumerate(memberships):
        members = np.flatnonzero(shares > 0.01)
        if len(members) < dimension + 3:
            continue
        own = weights[members] * shares[members] + 1e-100
        own = own.clip(max=np.sort(own)[-dimension // 2 - 2])  # No few draws decide.
        size, own, factor = effective_size(own), own / own.sum(), factors[0, index]
        offsets = points[int(mixture.warped[0, index]), members] - means[0, index]
        white = offsets @ np.linalg.inv(factor).T
        shift = own @ white
        shift *= max(0, 1 - dimension / size / max(shift @ shift, 1e-12))  # James & Stein
        scatter = size * ((white - shift).T * own) @ (white - shift) + dimension * units
        size += dimension
        means[0, index] += factor @ shift
        factors[0, index] = factor @ denoised(scatter[None] / size, units, np.array([size]))[0]
    return replace(mixture, means=means, factors=factors)


def _reweighted(mixture: Mixture, second_moments: Array, count: int) -> Mixture:
    """Towards the least variance, given each component's part of the mean squared ratio."""
    weights, prior = np.exp(mixture.log_weights[0]), _FEW_DRAWS / count
    weights = weights * np.sqrt(
        (second_moments / (second_moments.sum() + 1e-300) + prior) / (weights + prior)
    )
    return replace(mixture, log_weights=np.log(weights / weights.sum())[None])


def _height(evaluator: Evaluator, mixture: Mixture, warped: bool, u: Array) -> Array:
    """ln (prior × L) in a component's coordinates."""
    z = mixture.warp.bend(u[None]) if warped else u[None]
    log_jacobian = mixture.warp.straighten(z)[1][0] if warped else 0
    z = mixture.folding.in_order(z[0])
    return evaluator.explore(z) + log_standard_normal(z) - log_jacobian


def _local_normal(height: Function, x: Array, axes: Array) -> tuple[Array, Array]:
    """A mean and a Cholesky factor beside x: Newton's steps go onto a ridge, but not along it."""
    for count in range(_HESSIANS):
        if (measured := quadratic(height, x, axes, 1.0)) is None:
            break
        # Steps far too long may have leapt over an oscillation, and say only that they were.
        if not count and np.abs(measured[1]).max() > _STEEP:
            measured = quadratic(height, x, axes, _TANGENT) or measured
        curvatures, vectors = np.linalg.eigh(measured[1])
        curvatures = np.maximum(np.abs(curvatures), _FLAT)
        step = (measured[0] @ vectors / np.sqrt(curvatures)).clip(-2, 2) * (curvatures > _FLAT)
        axes = axes @ (vectors / np.sqrt(curvatures))
        x = x + 0.7 * axes @ step
        if curvatures.max() < _STEEP:
            break
    return x, triangular(axes)
