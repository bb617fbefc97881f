"""Priors of several parameters: the normal and Dirichlet's."""

from typing import Any

import numpy as np
import scipy  # Its `stats` and `linalg` load on first use.
from numpy.typing import ArrayLike
from scipy.special import gammaln, log_ndtr, softmax, xlogy

from runners.arrays import Array, log_standard_normal
from runners.priors.base import Prior, held_transform
from runners.priors.limits import TINY
from runners.priors.univariate import Distribution

_LEAST = 1e10 * TINY
_ROUNDING = 1e-5  # Of a sum of fractions, which a chain may hold in single precision


class MultivariateNormal(Prior):
    triangular = True

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self._mean = np.array(mean, dtype=float)
        self.dimension = len(self._mean)
        try:
            self._factor = np.linalg.cholesky(np.asarray(covariance, dtype=float))
        except np.linalg.LinAlgError as error:
            raise ValueError("its covariance is singular; derive one parameter instead") from error

    def transform(self, z: Array) -> Array:
        return self._mean + z @ self._factor.T

    def log_density(self, values: Array) -> Array:
        offsets = (values - self._mean).T
        z = scipy.linalg.solve_triangular(self._factor, offsets, lower=True, check_finite=False)
        return log_standard_normal(z.T) - np.log(np.diag(self._factor)).sum()


class Dirichlet(Prior):
    """As normalised gamma variables.

    A broken stick would need one coordinate less, but would hide that a mixture's components are
    interchangeable.
    """

    def __init__(self, concentrations: ArrayLike) -> None:
        self._alpha = np.array(concentrations, dtype=float)
        self._gammas = [Distribution(scipy.stats.gamma, each) for each in self._alpha]
        self.dimension = len(self._alpha)

    @property
    def freedom(self) -> int:
        return self.dimension - 1

    def transform(self, z: Array) -> Array:
        parts = np.hstack([held_transform(each, z[:, [i]]) for i, each in enumerate(self._gammas)])
        # Where a gamma variable underflows, its distribution is a power law.
        tails = (log_ndtr(z) + gammaln(self._alpha + 1)) / self._alpha
        return np.maximum(softmax(np.where(parts > _LEAST, np.log(parts), tails), axis=1), TINY)

    def coordinates_of(self, values: Array, rng: np.random.Generator) -> Array:
        """The sum of the gamma variables is independent of the fractions, and is drawn afresh."""
        parts = values * rng.gamma(self._alpha.sum(), size=(len(values), 1))
        return np.column_stack([each.inverse(parts[:, i]) for i, each in enumerate(self._gammas)])

    def log_density(self, values: Array) -> Array:
        inside = (values > 0).all(axis=1) & (np.abs(values.sum(axis=1) - 1) < _ROUNDING)
        log_beta = gammaln(self._alpha).sum() - gammaln(self._alpha.sum())
        return np.where(inside, xlogy(self._alpha - 1, values).sum(axis=1) - log_beta, -np.inf)


def from_scipy(frozen: Any) -> Prior | None:
    """None unless it is one of these two."""
    match type(frozen).__name__:
        case "multivariate_normal_frozen":
            return MultivariateNormal(frozen.mean, frozen.cov)
        case "dirichlet_frozen":
            return Dirichlet(frozen.alpha)
    return None
