"""Keplerian orbits under the challenge's quasi-periodic stellar noise."""

from collections.abc import Callable

import numpy as np

from runners.arrays import Array, Parameters

from .kepler import radial_velocity

ELEMENTS = ("P", "K", "e", "omega", "M")
BLOCK = 64  # Draws at a time: their arrays then stay in the processor's cache.


def covariance(t: Array, sigma: Array) -> Array:
    """Of the velocities, without jitter. The challenge fixes the kernel's four parameters."""
    lag = t - t[:, None]
    kernel = 3 * np.exp(-0.5 * (np.sin(np.pi * lag / 20) ** 2 / 0.5**2 + lag**2 / 50**2))
    return kernel + np.diag(sigma**2)


def likelihood(t: Array, y: Array, sigma: Array, planets: int) -> Callable[[Parameters], Array]:
    # Jitter adds J² to every eigenvalue and leaves the eigenvectors, so decompose once.
    eigenvalues, basis = np.linalg.eigh(covariance(t, sigma))
    rotated, ones = y @ basis, basis.sum(axis=0)
    constant = len(t) * np.log(2 * np.pi)

    def log_likelihood(p: Parameters) -> Array:
        orbits = [[p[f"{name}{k}"] for name in ELEMENTS] for k in range(1, planets + 1)]
        deviance = np.empty(len(p["C"]))
        for start in range(0, len(deviance), BLOCK):
            rows = slice(start, start + BLOCK)
            residual = rotated - p["C"][rows, None] * ones
            if orbits:
                first, *rest = (radial_velocity(t, *(x[rows] for x in orbit)) for orbit in orbits)
                residual -= sum(rest, first) @ basis
            variance = eigenvalues + p["J"][rows, None] ** 2
            deviance[rows] = np.vecdot(residual, residual / variance) + _sum_of_logs(variance)
        return -0.5 * (deviance + constant)

    return log_likelihood


def _sum_of_logs(x: Array) -> Array:
    """Along rows. A product of up to eight variances is safe, and needs only one logarithm."""
    products = x.reshape(len(x), np.gcd(x.shape[1], 8), -1).prod(axis=1)
    return np.log(products).sum(axis=1)
