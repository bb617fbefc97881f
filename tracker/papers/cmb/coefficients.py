"""Tables of a_lm."""

import logging
from pathlib import Path

import numpy as np
from pandas import DataFrame

from runners.arrays import Array
from tracker.datasets import columns
from tracker.datasets.tables import read_table
from tracker.errors import TrackerError
from tracker.papers.cmb.conventions import MICROKELVIN, stated
from tracker.problem import Options

log = logging.getLogger(__name__)


def read_coefficients(path: Path, multipoles: range, options: Options) -> DataFrame:
    table = read_table(path, options)
    ell, m, real, imaginary = (columns.numbers(table, name) for name in ("l", "m", "re", "im"))
    columns.require(table, "l", (ell >= 0) & (ell % 1 == 0), "is not a whole number from 0 up")
    columns.require(
        table, "m", m >= 0, "is negative: list only m from 0 to l, which fix the rest of a real sky"
    )
    columns.require(table, "m", (m <= ell) & (m % 1 == 0), "is not a whole number from 0 to l")
    repeated = DataFrame({"l": ell, "m": m}).duplicated().to_numpy()
    columns.require(table, "m", ~repeated, "is listed twice for its l: keep one row")
    is_real = (m > 0) | (abs(imaginary) <= 1e-6 * abs(real).max())
    columns.require(table, "im", is_real, "must be 0 where m = 0, as the sky is real")

    scale = MICROKELVIN[stated(path, options, "unit", None if "unit" in options else "uK")]
    found = dict(zip(zip(ell, m, strict=True), scale * (real + 1j * imaginary), strict=True))
    wanted = indices(multipoles)
    if missing := [index for index in wanted if index not in found]:
        raise TrackerError(
            f"{path.name} has no row for l = {missing[0][0]}, m = {missing[0][1]}. It needs every "
            f"m from 0 to l for l = {multipoles[0]} to {multipoles[-1]}: add the row, or set "
            "`lmin` and `lmax` in [dataset]."
        )
    return coefficient_table(path, multipoles, np.array([found[index] for index in wanted]))


def indices(multipoles: range) -> list[tuple[int, int]]:
    """(l, m) of each row of the data table."""
    return [(ell, m) for ell in multipoles for m in range(ell + 1)]


def coefficient_table(path: Path, multipoles: range, alm: Array) -> DataFrame:
    """The data table of the a_lm at `indices`, which are in µK."""
    table = DataFrame(indices(multipoles), columns=["l", "m"])
    table = table.assign(re=alm.real, im=np.where(table["m"] > 0, alm.imag, 0.0))
    rms = np.sqrt(np.mean(abs(alm) ** 2))
    if not 0.5 < rms < 500:
        log.warning(
            "The a_lm of %s have an rms of %.2g µK, where the CMB's is near 20: check its `unit`.",
            path.name,
            rms,
        )
    for ell in multipoles:
        if not alm[table["l"] == ell].any():
            raise TrackerError(
                f"{path.name} has no power at l = {ell}, so no model has a finite evidence. "
                "Leave that multipole out with `lmin` or `lmax` in [dataset]."
            )
    return table
