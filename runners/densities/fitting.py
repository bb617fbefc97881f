"""Fitting a mixture to weighted draws: EM, splitting the components that are not normal."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtr, xlogy

from runners.arrays import Array, effective_size, resample
from runners.densities.folding import Folding
from runners.densities.mixture import Mixture
from runners.densities.warp import choose_drivers, fit_warp
from runners.optimise import triangular

MOST_COMPONENTS = 48
_SPLIT_ABOVE = 16.0  # A Jarque–Bera statistic that chance rarely reaches.
_LEAST_GAIN = 0.02  # For each draw. Smaller flaws cost less than another component would.


def fit_mixture(
    z: Array,
    weights: Array,
    rng: np.random.Generator,
    start: Mixture | Folding,
    splits: int = 1,
    rough: bool = False,
) -> Mixture:
    """A mixture fitted to draws (n, d), with up to `splits` rounds of splitting.

    It starts from an earlier mixture or, given only a folding, from one component. A `rough` fit,
    good enough for proposals, uses fewer draws.
    """
    drivers = start.warp.drivers if isinstance(start, Mixture) else np.zeros(0, dtype=int)
    return _fit(*condensed(z, weights, rng, 0.3 if rough else 1), start, splits, drivers)


def fit_afresh(
    z: Array, weights: Array, rng: np.random.Generator, start: Mixture | Folding
) -> Mixture:
    """The better of a fit from `start` and, if the draws call for one, a fit with a new warp."""
    z, counts = condensed(z, weights, rng)
    if isinstance(start, Mixture):
        fits = [_fit(z, counts, start, 3, start.warp.drivers)]
    else:
        fits = [_fit(z, counts, start, 6, np.zeros(0, dtype=int))]
    folding = fits[0].folding
    if len(drivers := choose_drivers(folding.fold(z), counts)):
        fits.append(_fit(z, counts, folding, 4, drivers))
    numbers = (z.shape[1] + 1) * (z.shape[1] + 2) / 2  # Of a component, for Akaike's criterion
    return max(fits, key=lambda fit: counts @ fit.log_density(z[None])[0] - numbers * fit.size)


def with_trend(mixture: Mixture) -> Mixture:
    """With one more component, which follows the warp's trend well beyond the draws."""
    drivers = mixture.warp.drivers
    if not len(drivers):
        return mixture
    weights, means = np.exp(mixture.log_weights[0]), mixture.means[0]
    mean = weights @ means
    offsets = means - mean
    spread = np.tensordot(weights, mixture.covariances[0], 1) + offsets.T * weights @ offsets
    trend = spread[:, drivers] @ np.linalg.solve(spread[np.ix_(drivers, drivers)], spread[drivers])
    covariance = (spread + 4 * trend) * (1 + 1e-11 * np.eye(len(mean)))
    return mixture.plus(np.array([0.1]), mean[None], np.linalg.cholesky(covariance)[None], True)


def _fit(z: Array, counts: Array, start: Mixture | Folding, splits: int, drivers: Array) -> Mixture:
    if isinstance(start, Mixture):
        shares, folding = start.memberships(z) * counts, start.folding
    else:
        shares, folding = counts[None], start
    z = folding.fold(z)
    warp = fit_warp(z, counts, drivers)
    u = warp.straighten(z[None])[0][0]
    # EM squares the condition number, so it works on whitened draws.
    centre = counts @ u / counts.sum()
    deviations = (u - centre).T * np.sqrt(counts / counts.sum())
    floor = 1e-14 * np.abs(u).max(axis=0) + 1e-100  # For draws that are all alike
    frame = triangular(np.hstack([deviations, np.diag(floor)]))
    u = solve_triangular(frame, (u - centre).T, lower=True, check_finite=False).T
    mixture = _maximise(u, shares)
    for remaining in range(splits, -1, -1):
        shares = mixture.memberships(u) * counts
        halves = _split(mixture, u, shares, frame) if remaining else shares
        mixture = _maximise(u, halves)
        if len(halves) == len(shares):
            break
        for _ in range(2):
            mixture = _maximise(u, mixture.memberships(u) * counts)
    means, factors = centre + mixture.means @ frame.T, frame @ mixture.factors
    return Mixture(mixture.log_weights, means, factors, ~mixture.warped, warp, folding)


def _least_draws(dimension: int) -> float:
    """A component needs draws in proportion to the numbers that describe it."""
    return 6 + 2 * dimension + dimension**2 / 4


def condensed(
    z: Array, weights: Array, rng: np.random.Generator, share: float = 1
) -> tuple[Array, Array]:
    """Fewer draws, with weights in units of one independent draw. Light ones tell little."""
    size = min(int(1.5 * effective_size(weights)) + 200, int(share * (6000 + 12 * z.shape[1] ** 2)))
    hits = np.bincount(resample(weights, size, rng), minlength=len(z))
    kept = np.flatnonzero(hits)
    # The cap keeps a few lucky draws from pulling components onto themselves.
    heaviest = max(size / 100, 10)
    weights = np.clip(weights[kept] * (size / weights.sum()), 1, heaviest)
    return z[kept], weights * (effective_size(weights) / weights.sum())


def _maximise(z: Array, shares: Array) -> Mixture:
    """The M step. Components with too few draws to have a shape are dropped."""
    sizes = shares.sum(axis=1)
    kept = sizes >= min(_least_draws(z.shape[1]) / 2, sizes.max())
    shares, sizes = shares[kept], sizes[kept]
    means = shares @ z / sizes[:, None]
    dimension = z.shape[1]
    covariances = np.empty((len(sizes), dimension, dimension))
    for index, share in enumerate(shares):
        members = np.flatnonzero(share > 1e-3 * sizes[index] / len(z))
        scaled = (z[members] - means[index]) * np.sqrt(share[members] / sizes[index])[:, None]
        covariances[index] = scaled.T @ scaled
    # Shrink each towards the common shape, scaled so as not to swell a narrow component.
    common = _definite(np.tensordot(sizes / sizes.sum(), covariances, axes=1))
    ratios = np.linalg.solve(_definite(covariances), common[None])
    scales = dimension / np.trace(ratios, axis1=1, axis2=2)
    pull = (dimension / (sizes + dimension))[:, None, None]
    covariances = covariances + pull * scales[:, None, None] * common
    return Mixture.of(sizes, means, denoised(_definite(covariances), common, sizes))


def denoised(covariances: Array, common: Array, sizes: Array) -> Array:
    """Cholesky factors that keep the `common` shape wherever a component differs only by chance.

    From n draws, eigenvalues scatter by 2 √(d / n) in the logarithm (Marchenko & Pastur). Left
    in, that noise would cost a factor of exp(d² / 2n) in the variance of importance weights.
    """
    root = np.linalg.cholesky(common)
    inverse = np.linalg.inv(root)
    values, vectors = np.linalg.eigh(inverse @ covariances @ inverse.T)
    logs = np.log(values.clip(min=1e-16 * values[:, -1:]))
    chance = 2 * np.sqrt(len(common) / sizes)[:, None]
    logs *= 1 - np.exp(-((logs / chance) ** 4))
    return triangular(root @ (vectors * np.exp(logs / 2)[:, None]))


def _definite(covariances: Array) -> Array:
    identity = np.eye(covariances.shape[-1])
    return covariances * (1 + 1e-11 * identity) + 1e-28 * identity


def _split(mixture: Mixture, z: Array, shares: Array, frame: Array) -> Array:
    """Shares with each clearly non-normal component cut in two across its worst direction."""
    cuts = {}
    for index, share in enumerate(shares):
        if share.sum() >= 2 * _least_draws(z.shape[1]):
            members = np.flatnonzero(share > 0.02 * share.max())
            inverse = np.linalg.inv(mixture.factors[0, index])
            white = (z[members] - mixture.means[0, index]) @ inverse.T
            coordinates = frame @ mixture.factors[0, index]
            score, direction = _least_normal(white, share[members], coordinates)
            if score > max(_SPLIT_ABOVE, min(_LEAST_GAIN * shares.sum(), share.sum() / 4)):
                cuts[index] = score, (z - mixture.means[0, index]) @ (direction @ inverse) > 0
    chosen = sorted(cuts, key=lambda i: -cuts[i][0])[: max(MOST_COMPONENTS - len(shares), 0)]
    halves = [shares[index] * cuts[index][1] for index in chosen]
    rest = shares.copy()
    for index in chosen:
        rest[index] *= ~cuts[index][1]
    return np.vstack([rest, *halves])


def _least_normal(white: Array, share: Array, factor: Array) -> tuple[float, Array]:
    """The most skewed, flat or funnelled of some promising directions, with its score."""
    size = share.sum()
    weights = share / size
    radii = np.einsum("ij,ij->i", white, white)
    skew = (weights * radii) @ white
    kurtosis = np.linalg.eigh((white.T * (weights * radii)) @ white)[1]  # Cardoso's FOBI
    directions = np.vstack([skew, kurtosis.T, factor])
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
    along = directions @ white.T
    along -= (along @ weights)[:, None]
    squares = along * along
    variance = np.maximum(squares @ weights, 1e-12)
    third = (squares * along) @ weights / variance**1.5
    fourth = (squares * squares) @ weights / variance**2 - 3
    # A cut cures a flat or two-humped profile better than it does heavy tails.
    scores = size * (
        third**2 / 6 + np.where(fourth < 0, fourth**2 / 8, fourth.clip(max=3) ** 2 / 96)
    )
    dimension = white.shape[1]
    scores[0] = max(scores[0] / 2, size * (skew @ skew) / (2 * dimension + 4) - 2 * dimension)
    scores = np.maximum(scores, _clumping(along / np.sqrt(variance)[:, None], share))
    best = int(scores.argmax())
    return float(scores[best]), directions[best]


def _clumping(standard: Array, share: Array) -> Array:
    """Each row's G statistic against a normal, where it is gross: moments miss a row of modes."""
    size = share.sum()
    bins = int(np.clip(size / 12, 3, 40))
    cells = (ndtr(standard) * bins).astype(int).clip(max=bins - 1)
    seen = np.array([np.bincount(row, share, bins) for row in cells])
    statistics = 2 * xlogy(seen, seen * bins / size).sum(axis=1) - 2 * bins
    return np.where(statistics > size / 4, statistics, 0)
