"""A density under which a model's interchangeable parts are independent of one another.

If two weak signals may each lie on any of a hundred peaks, a mixture would need ten thousand
components for the pairs. The product of two marginal mixtures needs a hundred.
"""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.densities.mixture import Density, Mixture
from runners.optimise import triangular

_MOST_COMPONENTS = 128  # Of one marginal
_POOLED = 0.3  # The share of a slot's marginal that it takes from the others
_ALIKE = 0.7  # A Kullback–Leibler divergence, for each dimension
_UNLIKE = 1e100  # Standard deviations, whose square is still a float


@dataclass(frozen=True)
class Product(Density):
    """Each of the `marginals` has a rung for each row of its `columns`."""

    columns: list[Array]
    marginals: list[Mixture]

    def log_density(self, z: Array) -> Array:
        parts = zip(self.columns, self.marginals, strict=True)
        return np.sum([q.log_density(z[:, c].swapaxes(0, 1)).sum(axis=0) for c, q in parts], axis=0)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        z = np.empty((count, sum(columns.size for columns in self.columns)))
        for columns, marginal in zip(self.columns, self.marginals, strict=True):
            z[:, columns] = marginal.sample(count, rng).swapaxes(0, 1)
        return z


def product_of(mixture: Mixture) -> Product | None:
    """Of a single mixture's marginals, in its folded coordinates; None if it folds no parts."""
    columns = [slots.family.blocks for slots in mixture.folding.slots]
    if not columns:
        return None
    if len(rest := np.setdiff1d(np.arange(mixture.dimension), np.concatenate(columns, axis=None))):
        columns.append(rest[None])
    # A warped component is taken as the normal through the ends of its axes.
    centres, axes = mixture.means[0, :, None], mixture.factors[0].swapaxes(1, 2)
    ends = np.array([centres + axes, centres - axes])
    bent = mixture.warp.bend(ends.reshape(1, -1, mixture.dimension)).reshape(ends.shape)
    ends = np.where(mixture.warped[0, :, None, None], bent, ends)
    means, axes = ends.mean(axis=(0, 2)), (ends[0] - ends[1]).swapaxes(1, 2) / 2
    weights = np.exp(mixture.log_weights[0])
    return Product(
        columns, [_marginal(weights, means[:, each], triangular(axes[:, each])) for each in columns]
    )


def _marginal(weights: Array, means: Array, factors: Array) -> Mixture:
    """From k components' parts in n slots, (k, n, m), of which many are nearly the same."""
    slots, dimension = means.shape[1:]
    order = np.argsort(-weights)
    means, factors = means[order].reshape(-1, dimension), np.concatenate(factors[order])
    weights = np.repeat(weights[order], slots)
    sizes = np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
    waiting, shares = np.arange(len(means)), []
    chosen: list[int] = []
    while len(waiting) and len(chosen) < _MOST_COMPONENTS:
        first = waiting[0]
        offsets = (means[waiting] - means[first])[..., None]
        there = np.linalg.inv(factors[first]) @ np.concatenate([factors[waiting], offsets], axis=2)
        squares = np.square(there.clip(-_UNLIKE, _UNLIKE)).sum(axis=(1, 2))
        divergences = (squares - dimension) / 2 + sizes[first] - sizes[waiting]
        alike = (divergences < _ALIKE * dimension) | (waiting == first)
        chosen.append(first)
        shares.append(np.bincount(waiting[alike] % slots, weights[waiting[alike]], slots))
        waiting = waiting[~alike]
    table = (1 - _POOLED) * np.transpose(shares) + _POOLED * np.mean(shares, axis=1)
    # Minor peaks get more than their share: it is their pairs that the mixture lacks.
    return Mixture.stack(
        [Mixture.of(np.sqrt(row), means[chosen], factors[chosen]) for row in table]
    )
