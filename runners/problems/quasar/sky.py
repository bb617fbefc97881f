"""Where an absorber is: its position on the sky, and its distance."""

import re

import numpy as np

from runners.arrays import Array
from runners.errors import ModelError
from runners.priors.angles import unit_vectors

HUBBLE_DISTANCE = 13.98  # Glyr, for H₀ = 70 km/s/Mpc
OMEGA_MATTER, OMEGA_LAMBDA = 0.3, 0.7

_SIXTY, _FRACTION = "[0-5][0-9]", r"(?:\.[0-9]+)?"
_J2000 = re.compile(
    f"J?([01][0-9]|2[0-3])({_SIXTY})({_SIXTY}{_FRACTION})"
    f"([-+−–])([0-9][0-9])({_SIXTY})({_SIXTY}{_FRACTION})"
)


def lookback_distance(z: Array) -> Array:
    """The paper's Eq. 5 in Glyr, in the closed form that a flat universe has."""
    ratio = np.sqrt(OMEGA_LAMBDA / OMEGA_MATTER)
    elapsed = np.arcsinh(ratio) - np.arcsinh(ratio * (1 + z) ** -1.5)
    return HUBBLE_DISTANCE * 2 / (3 * np.sqrt(OMEGA_LAMBDA)) * elapsed


def lookback_vectors(ra: Array, dec: Array, z: Array) -> Array:
    """r(z) along each sightline, shape (absorbers, 3). A dipole's field is linear in these."""
    return lookback_distance(z)[..., None] * unit_vectors(ra, dec)


def angles_of(vectors: Array) -> tuple[Array, Array]:
    """RA and dec in degrees of vectors of any length, shape (..., 3)."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y)))


def equator_of(ra: float, dec: float, size: int) -> tuple[Array, Array]:
    """RA and dec of points spread evenly around the great circle with that pole."""
    turn = np.linspace(0, 2 * np.pi, size, endpoint=False)
    east_and_north = unit_vectors(np.array([ra + 90, ra]), np.array([0, dec + 90]))
    return angles_of(np.column_stack([np.cos(turn), np.sin(turn)]) @ east_and_north)


def parse_j2000(name: str) -> tuple[float, float]:
    """RA and dec in degrees, from a name such as J000149-015940."""
    match = _J2000.fullmatch(name.strip())
    if match:
        hours, minutes, seconds, sign, degrees, arcminutes, arcseconds = match.groups()
        ra = (3600 * int(hours) + 60 * int(minutes) + float(seconds)) / 240
        dec = (3600 * int(degrees) + 60 * int(arcminutes) + float(arcseconds)) / 3600
        if dec <= 90:
            # The sign is read apart from the degrees, which cannot carry it when they are 00.
            return ra, dec if sign == "+" else -dec
    raise ModelError(f"{name!r} is not a J2000 name of the form Jhhmmss±ddmmss")


def format_j2000(ra: float, dec: float) -> str:
    """The name of a position in degrees, to the nearest second."""

    def sexagesimal(seconds: int) -> str:
        return f"{seconds // 3600:02d}{seconds // 60 % 60:02d}{seconds % 60:02d}"

    sign = "-" if dec < 0 else "+"
    return f"J{sexagesimal(round(ra * 240) % 86400)}{sign}{sexagesimal(round(abs(dec) * 3600))}"
