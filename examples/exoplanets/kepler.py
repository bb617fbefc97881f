"""The radial velocity that a planet gives its star.

A sine costs as much as fifty multiplications, so most orbits are solved with none: a table gives
a nearby eccentric anomaly with its sine and cosine, and one step of Halley's method corrects it.
The velocity is good to 3e-7 of its amplitude, and to 1e-8 for eccentricities below 0.4.
"""

from functools import cache

import numpy as np

from runners.arrays import Array

TABLE_LIMIT = 0.8  # Above this eccentricity one step from the table is not enough.
ROWS, COLUMNS, NODES = 512, 4096, 8192  # Eccentricities, mean anomalies, eccentric anomalies
ANGLES = np.linspace(0, 2 * np.pi, NODES + 1)
SINES, COSINES = np.sin(ANGLES), np.cos(ANGLES)


def radial_velocity(
    t: Array, period: Array, amplitude: Array, e: Array, omega: Array, mean_anomaly: Array
) -> Array:
    """K (cos(ν + ω) + e cos ω), shape (draws, times). `mean_anomaly` is that at t = 0."""
    turns = t / period[:, None]
    turns += (mean_anomaly / (2 * np.pi))[:, None]
    turns -= np.floor(turns)
    e = np.minimum(e, 1 - 1e-12)  # A prior's transform may round to its bound.
    sine, cosine = _from_table(turns, np.minimum(e, TABLE_LIMIT)[:, None])
    if (high := e > TABLE_LIMIT).any():
        anomaly = _by_newton(turns[high], e[high, None])
        sine[high], cosine[high] = np.sin(anomaly), np.cos(anomaly)
    minor = np.sqrt(1 - e * e)
    distance = 1 - e[:, None] * cosine
    cosine *= (amplitude * minor**2 * np.cos(omega))[:, None]
    sine *= (amplitude * minor * np.sin(omega))[:, None]
    cosine -= sine
    cosine /= distance
    return cosine


@cache
def _nearest_nodes() -> Array:
    """The node nearest to the solution at the centre of each cell of (e, mean anomaly)."""
    means = 2 * np.pi * (np.arange(COLUMNS) + 0.5) / COLUMNS
    table = np.empty((ROWS + 1, COLUMNS + 1), np.int16)
    for row, e in enumerate(np.linspace(0, TABLE_LIMIT, ROWS + 1)):
        table[row, :-1] = np.interp(means, ANGLES - e * SINES, np.arange(NODES + 1)).round()
    table[:, -1] = NODES  # A tiny negative phase wraps to a whole turn.
    return table.ravel()


def _from_table(turns: Array, e: Array) -> tuple[Array, Array]:
    """sin E and cos E, where E − e sin E = 2π `turns`. Working in place saves a third."""
    cell = turns * COLUMNS
    cell += np.rint(e * (ROWS / TABLE_LIMIT)) * (COLUMNS + 1)
    node = _nearest_nodes().take(cell.astype(np.intp), mode="clip").astype(np.intp)
    sine, cosine = SINES.take(node, mode="clip"), COSINES.take(node, mode="clip")

    curvature, slope = e * sine, 1 - e * cosine
    step = turns * (2 * np.pi)
    step -= ANGLES.take(node, mode="clip")
    step += curvature
    curvature *= step
    curvature /= slope
    curvature *= 0.5
    slope += curvature
    step /= slope

    shrink = step * step  # The step's cosine; its sine is the step itself.
    shrink *= -0.5
    shrink += 1
    turned = cosine * step
    step *= sine
    sine *= shrink
    sine += turned
    cosine *= shrink
    cosine -= step
    return sine, cosine


def _by_newton(turns: Array, e: Array) -> Array:
    """E for any e < 1. The equation is convex up to π, so steps from above never overshoot."""
    signed = 2 * np.pi * (turns - np.rint(turns))
    mean = np.abs(signed)
    anomaly = np.minimum(np.cbrt(np.pi**2 * mean), mean / (1 - e))
    for _ in range(6):
        anomaly -= (anomaly - e * np.sin(anomaly) - mean) / (1 - e * np.cos(anomaly))
    return np.copysign(anomaly, signed)
