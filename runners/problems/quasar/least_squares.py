"""The weighted least-squares dipole of §2.3."""

from dataclasses import dataclass

import numpy as np

from runners.arrays import Array
from runners.errors import ModelError
from runners.priors.angles import unit_vectors
from runners.problems.quasar.sky import angles_of


@dataclass(frozen=True)
class Dipole:
    """`values` and their first-order `errors` have the keys m, B, ra and dec."""

    values: dict[str, float]
    errors: dict[str, float]
    residuals: Array

    @property
    def pole(self) -> Array:
        return unit_vectors(np.array(self.values["ra"]), np.array(self.values["dec"]))


def fit_dipole(basis: Array, da: Array, sigma: Array) -> Dipole:
    """The field is linear in m and the dipole vector: `basis` is their `field_basis`."""
    design = (basis / sigma).T
    solution, _, rank, _ = np.linalg.lstsq(design, da / sigma)
    if rank < 4:
        raise ModelError("A dipole cannot be fitted: it needs absorbers in four or more places.")
    strength = float(np.linalg.norm(solution[1:]))
    ra, dec = angles_of(solution[1:])
    jacobian = np.zeros((4, 4))
    jacobian[0, 0] = 1
    jacobian[1:, 1:] = unit_vectors(np.array([ra, ra + 90, ra]), np.array([dec, 0, dec + 90]))
    jacobian[2:] *= np.degrees(1) / strength
    jacobian[2] /= np.cos(np.radians(dec))
    errors = np.sqrt(np.diag(jacobian @ np.linalg.inv(design.T @ design) @ jacobian.T))
    values = {"m": float(solution[0]), "B": strength, "ra": float(ra), "dec": float(dec)}
    return Dipole(values, dict(zip(values, errors.tolist(), strict=True)), da - solution @ basis)
