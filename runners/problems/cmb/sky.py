"""The lowest multipoles of a sky, and their modes in the frame of any axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import sph_harm_y

from runners.arrays import Array

HIGHEST_MULTIPOLE = 12


@dataclass(frozen=True)
class Sky:
    """The 2l + 1 real modes of each multipole l, in µK.

    `modes` has shape (multipoles, 2, highest l + 1): √2 Re a_lm and √2 Im a_lm by m, but a_l0
    itself at m = 0, and zero where there is no mode. On an isotropic sky each has variance C_l.
    """

    multipoles: tuple[int, ...]
    modes: Array

    @classmethod
    def from_coefficients(cls, ell: Array, m: Array, alm: Array) -> "Sky":
        """From complex a_lm with m ≥ 0, in HEALPix's convention."""
        multipoles, row = np.unique(ell, return_inverse=True)
        modes = np.zeros((len(multipoles), 2, multipoles[-1] + 1))
        modes[row, 0, m] = np.where(m > 0, np.sqrt(2), 1) * alm.real
        modes[row, 1, m] = np.where(m > 0, np.sqrt(2), 0) * alm.imag
        return cls(tuple(multipoles.tolist()), modes)

    def coefficients(self, ell: Array, m: Array) -> Array:
        """The inverse of `from_coefficients`."""
        real, imaginary = self.modes[np.searchsorted(self.multipoles, ell), :, m].T
        return (real + 1j * imaginary) / np.where(m > 0, np.sqrt(2), 1)

    def only(self, multipoles: Sequence[int]) -> "Sky":
        rows = [self.multipoles.index(ell) for ell in multipoles]
        return Sky(tuple(multipoles), self.modes[rows, :, : max(multipoles) + 1])

    @cached_property
    def sizes(self) -> Array:
        """2l + 1 for each multipole."""
        return 2 * np.array(self.multipoles) + 1

    @cached_property
    def exists(self) -> Array:
        """Which entries of `modes` are modes."""
        m = np.arange(self.modes.shape[2])
        return (m <= np.array(self.multipoles)[:, None, None]) & (m >= np.arange(2)[:, None])

    @cached_property
    def power(self) -> Array:
        """Σ_m |a_lm|² for each multipole, which no rotation changes."""
        return (self.modes**2).sum(axis=(1, 2))

    def shares(self, longitude: Array, latitude: Array) -> Array:
        """The share of each multipole's power in ±m about n axes; shape (multipoles, m, n)."""
        scaled = self.modes / np.sqrt(self.power)[:, None, None]
        turned = self.to_frame(scaled[..., None], longitude, latitude)
        return turned[:, 0] ** 2 + turned[:, 1] ** 2

    def to_frame(self, modes: Array, longitude: Array, latitude: Array) -> Array:
        """Galactic modes, with a last dimension of 1 or n, in the frames whose z are n axes."""
        return self._tilt(_spin(modes, longitude), 90 - latitude)

    def from_frame(self, modes: Array, longitude: Array, latitude: Array) -> Array:
        """The inverse of `to_frame`."""
        return _spin(self._tilt(modes, latitude - 90), -longitude)

    def _tilt(self, modes: Array, degrees: Array) -> Array:
        # A turn about y is a turn about z between two fixed rotations, which swap those axes.
        swap = _axis_swap(self.multipoles)
        count, _, orders, _ = modes.shape
        flat, split = (count, 2 * orders, -1), (count, 2, orders, -1)
        spun = _spin((swap @ modes.reshape(flat)).reshape(split), degrees)
        return (swap.mT @ spun.reshape(flat)).reshape(split)


def _spin(modes: Array, degrees: Array) -> Array:
    """A turn of the frame about z, which multiplies a_lm by exp(imφ)."""
    phases = np.ones((modes.shape[2], len(degrees)), complex)
    phases[1:] = np.exp(1j * np.radians(degrees))
    phases = phases.cumprod(axis=0)
    cosine, sine = phases.real.copy(), phases.imag.copy()
    return modes * cosine + modes[:, ::-1] * np.array([-sine, sine])


@cache
def _axis_swap(multipoles: tuple[int, ...]) -> Array:
    """Each multipole's matrix that takes the modes of f(x, y, z) to those of f(y, z, x)."""
    orders = max(multipoles) + 1
    points = np.random.default_rng(0).standard_normal((3, 8 * orders))
    points /= np.linalg.norm(points, axis=0)

    def harmonics(ell: int, x: Array, y: Array, z: Array) -> Array:
        m = np.arange(orders)[:, None]
        values = sph_harm_y(ell, m, np.arccos(z), np.arctan2(y, x)) * np.where(m, np.sqrt(2), 1)
        return np.concatenate([values.real, -values.imag]).T

    # A rotated harmonic is a sum of its own multipole's, so this fit at any points is exact.
    return np.array(
        [
            np.linalg.lstsq(harmonics(ell, *points), harmonics(ell, *points[[1, 2, 0]]), 1e-10)[0]
            for ell in multipoles
        ]
    )
