"""The Laplace approximation, taken in the model's own parameters."""

from collections.abc import Mapping

import numpy as np

from runners.arrays import Array
from runners.evidence.maximum import log_posterior
from runners.evidence.optimise import NoPeak, peak_covariance
from runners.likelihood import forgiving
from runners.priors.constraint import allowed
from runners.result import Estimate
from runners.target import Target

_MOST_OUTSIDE = 0.01


def laplace(
    target: Target, mode: Mapping[str, float], height: float, scales: Array, calls: float
) -> Estimate:
    """ln Z of a normal fitted at the posterior's `mode`, where ln (L × prior) is `height`."""
    prior = target.model.prior
    if discrete := prior.discrete_names():
        return Estimate(None, note=f"ruled out by a discrete parameter: {', '.join(discrete)}")
    if calls < peak_calls(prior.dimension):
        return Estimate(None, note="the budget left no calls for it")

    def parameters(points: Array) -> dict[str, Array]:
        points = points.copy()
        for factor, angular in prior.angular():
            points[:, factor.columns] = angular.wrap(points[:, factor.columns])
        return dict(zip(prior.names, points.T, strict=True))

    peak = np.array([mode[name] for name in prior.names])
    function = forgiving(lambda points: log_posterior(target, parameters(points)))
    try:
        covariance = peak_covariance(function, peak, scales)
        factor = np.linalg.cholesky(covariance)
    except (NoPeak, np.linalg.LinAlgError) as failure:
        if isinstance(failure, NoPeak) and failure.bounded:
            return Estimate(None, note="fails: a prior bound truncates the peak, which lies on it")
        return Estimate(None, note="fails: the posterior has no smooth, isolated peak")
    log_volume = np.log(np.diag(factor)).sum() + len(peak) / 2 * np.log(2 * np.pi)
    trial = parameters(
        peak + np.random.default_rng(0).standard_normal((4000, len(peak))) @ factor.T
    )
    inside = np.isfinite(prior.log_density(trial)) & allowed(target.model.constraint, trial)
    outside = 1 - inside.mean()
    note = f"fails: a prior bound truncates the peak, with {outside:.0%} of it outside"
    return Estimate(height + float(log_volume), note=note if outside > _MOST_OUTSIDE else "")


def peak_calls(dimension: int) -> int:
    """The most calls that measuring a peak's curvature takes."""
    return 2 * dimension * (dimension + 17) + 1
