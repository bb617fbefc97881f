"""A Gaussian sky whose modes ±m′ about an axis have variance c_l, and the others ε c_l (Eq. 7)."""

from collections.abc import Mapping

import numpy as np

from runners import Fit
from runners.arrays import Array, Parameters
from runners.problems.cmb.fits import fit_axis
from runners.problems.cmb.hypotheses import Choices
from runners.problems.cmb.priors import favoured_modes, mean_over_favoured
from runners.problems.cmb.sky import Sky


class SkyLikelihood:
    """The multipoles in `choices` share an axis and ε; the others are isotropic.

    Inside, a quantity of each multipole and draw has shape (multipoles, n).
    """

    def __init__(self, sky: Sky, choices: Choices) -> None:
        self.sky, self.choices = sky, choices
        self._ell = np.array(sky.multipoles)[:, None]
        self._to_variance = 2 * np.pi / (self._ell * (self._ell + 1))

    def __call__(self, p: Parameters) -> Array:
        order, epsilon, variance = self._structure(p)
        sizes, weighted_power = self.sky.sizes[:, None], self.sky.power[:, None]
        if self.choices:
            shares = self.sky.shares(p["longitude"], p["latitude"])
            share = np.take_along_axis(shares, order[:, None], axis=1)[:, 0]
            weighted_power = weighted_power * (share + (1 - share).clip(0) / epsilon)
        terms = sizes * np.log(2 * np.pi * variance) + weighted_power / variance
        terms += (sizes - favoured_modes(order)) * np.log(epsilon)
        return np.where(variance * epsilon > 0, -0.5 * terms, -np.inf).sum(axis=0)

    def pointwise(self, p: Parameters) -> Array:
        """ln density of each Galactic mode given the others; shape (n, modes)."""
        order, epsilon, variance = self._structure(p)
        sky, modes = self.sky, self.sky.modes[..., None]
        # The precision matrix is a multiple of 1, less a multiple of the projector on ±m′.
        projected, diagonal = np.zeros_like(modes), np.zeros_like(modes)
        for part in np.eye(2)[:, :, None, None] if self.choices else ():
            unit = part * self._is_favoured(order) * sky.exists[..., None]
            vector = sky.from_frame(unit, p["longitude"], p["latitude"])
            projected = projected + vector * (vector * modes).sum(axis=(1, 2), keepdims=True)
            diagonal = diagonal + vector**2
        scale, contrast = (epsilon * variance)[:, None, None], (1 - epsilon)[:, None, None]
        precision = (1 - contrast * diagonal) / scale
        residual = (modes - contrast * projected) / scale
        return 0.5 * (np.log(precision / (2 * np.pi)) - residual**2 / precision)[sky.exists].T

    def simulate(self, draw: Mapping[str, float], rng: np.random.Generator) -> Sky:
        p = _as_draws(draw)
        order, epsilon, variance = self._structure(p)
        relative = np.where(self._is_favoured(order), 1, epsilon[:, None, None])
        normal = rng.standard_normal(self.sky.modes.shape) * self.sky.exists
        modes = normal[..., None] * np.sqrt(relative * variance[:, None, None])
        if self.choices:
            modes = self.sky.from_frame(modes, p["longitude"], p["latitude"])
        return Sky(self.sky.multipoles, modes[..., 0])

    def best_fit(self) -> Fit:
        """The maximum over every c_l > 0: as in the paper's H_f, the prior's bound is ignored."""
        mean_variance = dict(zip(self.sky.multipoles, self.sky.power / self.sky.sizes, strict=True))
        best: dict[str, float] = {}
        if self.choices:
            fit = fit_axis(self.sky, self.choices)
            best.update(longitude=fit.longitude, latitude=fit.latitude, epsilon=fit.epsilons[0])
            for ell, order, share, epsilon in zip(
                self.choices, fit.orders, fit.shares, fit.epsilons, strict=True
            ):
                mean_variance[ell] *= share + (1 - share) / epsilon
                mean_variance[ell] *= mean_over_favoured(ell, order, epsilon)
                if len(self.choices[ell]) > 1:
                    best[f"m{ell}"] = order
        for ell, to_variance in zip(self.sky.multipoles, self._to_variance[:, 0], strict=True):
            best[f"D{ell}"] = float(mean_variance[ell] / to_variance)
        return Fit(best, float(self(_as_draws(best))[0]))

    def _structure(self, p: Parameters) -> tuple[Array, Array, Array]:
        """m′, ε and c_l. An isotropic multipole has ε = 1."""
        mean_variance = np.array([p[f"D{ell}"] for ell in self.sky.multipoles]) * self._to_variance
        order, epsilon = np.zeros(mean_variance.shape, int), np.ones(mean_variance.shape)
        for ell, orders in self.choices.items():
            row = self.sky.multipoles.index(ell)
            order[row], epsilon[row] = p.get(f"m{ell}", orders[0]), p["epsilon"]
        return order, epsilon, mean_variance / mean_over_favoured(self._ell, order, epsilon)

    def _is_favoured(self, order: Array) -> Array:
        """Shape (multipoles, 1, m, n)."""
        return np.arange(self.sky.modes.shape[2])[:, None] == order[:, None, None]


def _as_draws(draw: Mapping[str, float]) -> Parameters:
    return {name: np.array([value]) for name, value in draw.items()}
