"""Fitting a mixture to weighted draws: EM, splitting the components that are not normal."""

import numpy as np

from runners.arrays import Array, effective_size, resample
from runners.tempering.mixture import Mixture

MOST_COMPONENTS = 48
_SPLIT_ABOVE = 16.0  # A Jarque–Bera statistic that chance rarely reaches.


def fit_mixture(
    z: Array,
    weights: Array,
    rng: np.random.Generator,
    start: Mixture | None = None,
    splits: int = 1,
    iterations: int = 3,
) -> Mixture:
    """A mixture fitted to draws (n, d), with up to `splits` rounds of splitting."""
    z, weights = _condense(z, weights, rng)
    size = effective_size(weights)
    counts = weights * (size / weights.sum())  # In units of one independent draw.
    # A component that needs its own shape needs draws in proportion to its free numbers.
    dimension = z.shape[1]
    least = 6 + 2 * dimension + dimension**2 / 4
    shares = counts[None] if start is None else _assign(start, z, counts)
    mixture = _maximise(z, shares, least)
    for remaining in range(splits, -1, -1):
        shares = _assign(mixture, z, counts)
        halves = _split(mixture, z, shares, least) if remaining else shares
        if len(halves) == len(shares):
            return _maximise(z, shares, least)
        mixture = _maximise(z, halves, least)
        for _ in range(iterations - 1):
            mixture = _maximise(z, _assign(mixture, z, counts), least)
    return mixture


def _condense(z: Array, weights: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Drop most of the light draws, which cost as much as heavy ones and tell little."""
    size = int(1.5 * effective_size(weights)) + 200
    hits = np.bincount(resample(weights, size, rng), minlength=len(z))
    kept = np.flatnonzero(hits)
    # The cap keeps a few lucky draws from pulling components onto themselves.
    heaviest = max(size / 100, 10)
    return z[kept], np.clip(weights[kept] * (size / weights.sum()), 1, heaviest)


def _assign(mixture: Mixture, z: Array, counts: Array) -> Array:
    """The E step: each component's share, (k, n), of each draw."""
    terms = mixture.log_terms(mixture.distances(z[None]))[0]
    shares = np.exp(terms - terms.max(axis=0))
    return shares * (counts / shares.sum(axis=0))


def _maximise(z: Array, shares: Array, least: float) -> Mixture:
    """The M step. Components with too few draws to have a shape are dropped."""
    sizes = shares.sum(axis=1)
    kept = sizes >= min(least / 4 + 1, sizes.max())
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
    return Mixture.single(sizes, means, _definite(covariances))


def _definite(covariances: Array) -> Array:
    identity = np.eye(covariances.shape[-1])
    return covariances * (1 + 1e-11 * identity) + 1e-28 * identity


def _split(mixture: Mixture, z: Array, shares: Array, least: float) -> Array:
    """Shares with each clearly non-normal component cut in two across its worst direction."""
    cuts = {}
    for index, share in enumerate(shares):
        if share.sum() >= 2 * least:
            members = np.flatnonzero(share > 0.02)
            inverse = np.linalg.inv(mixture.factors[0, index])
            white = (z[members] - mixture.means[0, index]) @ inverse.T
            score, direction = _least_normal(white, share[members], mixture.factors[0, index])
            if score > _SPLIT_ABOVE:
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
    variance = np.maximum(squares @ weights, 1e-100)
    third = (squares * along) @ weights / variance**1.5
    fourth = (squares * squares) @ weights / variance**2 - 3
    # A cut cures a flat or two-humped profile better than it does heavy tails.
    scores = size * (
        third**2 / 6 + np.where(fourth < 0, fourth**2 / 8, fourth.clip(max=3) ** 2 / 96)
    )
    dimension = white.shape[1]
    scores[0] = max(scores[0] / 2, size * (skew @ skew) / (2 * dimension + 4) - 2 * dimension)
    best = int(scores.argmax())
    return float(scores[best]), directions[best]
