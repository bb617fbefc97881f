"""Climbing from draws of every temperature, to find narrow peaks that the walkers pass by."""

import numpy as np

from runners.arrays import Array
from runners.evidence.draws import Draws
from runners.evidence.laplace import peak_calls
from runners.evidence.maximum import forgiving, holding_discrete
from runners.evidence.optimise import NoPeak, climb, peak_covariance
from runners.target import Target, log_standard_normal
from runners.tempering.mixture import Mixture

_CLIMBS = 24
_MOST_PEAKS = 6
_LEAST_SHARE = 1e-3


def scout(
    target: Target,
    draws: Draws,
    reference: Mixture,
    log_z: float,
    calls: float,
    rng: np.random.Generator,
) -> Mixture:
    """The reference, with a component added at each weighty peak that it covers too thinly."""

    @forgiving
    def height(z: Array) -> Array:
        return target.log_likelihood(z) + log_standard_normal(z)

    def shortfall(z: Array, heights: Array, mixture: Mixture) -> Array:
        return heights - log_z - mixture.log_density(z[None])[0]

    last_call = target.calls + calls
    draws = draws[np.isfinite(draws.log_likelihood)]
    heights = draws.log_likelihood + log_standard_normal(draws.z)
    neglected = np.argsort(shortfall(draws.z, heights, reference))[-_CLIMBS // 6 :]
    # Half start from the prior, where every basin is open.
    hottest = np.flatnonzero(draws.rung == draws.rung.min())
    anywhere = rng.choice(len(draws), _CLIMBS // 3)
    starts = np.concatenate([neglected, anywhere, rng.choice(hottest, _CLIMBS // 2)])
    shape = holding_discrete(target, 0.01 * np.eye(target.dimension))
    peaks, heights = climb(
        height, draws.z[starts], np.array([shape] * len(starts)), calls / 2, 1e-3
    )
    free = np.diag(shape) > 0
    untried = np.isfinite(heights) & free.any()
    for _ in range(_MOST_PEAKS):
        missing = np.where(untried, shortfall(peaks, heights, reference), -np.inf)
        best = int(missing.argmax())
        if missing[best] < 3 or target.calls + peak_calls(target.dimension) > last_call:
            break
        untried &= np.abs(heights - heights[best]) + np.abs(peaks - peaks[best]).max(axis=1) > 0.05

        def section(x: Array, peak: Array = peaks[best]) -> Array:
            z = np.tile(peak, (len(x), 1))
            z[:, free] = x
            return height(z)

        covariance = 0.1 * np.eye(target.dimension)
        try:
            covariance[np.ix_(free, free)] = peak_covariance(
                section, peaks[best, free], np.full(free.sum(), 0.01)
            )
            log_mass = heights[best] + np.linalg.slogdet(2 * np.pi * covariance)[1] / 2
            if log_mass - log_z > np.log(_LEAST_SHARE):
                weight = np.clip(np.exp(min(log_mass - log_z, 0)), 0.1, 0.5)
                reference = Mixture.single(
                    np.append(np.exp(reference.log_weights[0]), weight),
                    np.vstack([reference.means[0], peaks[best]]),
                    np.concatenate([reference.covariances[0], covariance[None]]),
                )
        except (NoPeak, np.linalg.LinAlgError):
            continue
    return reference
