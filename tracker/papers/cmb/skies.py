"""A user's own sky: a HEALPix map, or a table of a_lm."""

from pathlib import Path

from pandas import DataFrame

from runners.problems.cmb.sky import HIGHEST_MULTIPOLE
from tracker.papers.cmb.coefficients import read_coefficients
from tracker.papers.cmb.maps import is_map, read_map
from tracker.papers.options import whole_number
from tracker.problem import Options


def load(path: Path, options: Options) -> DataFrame:
    """Columns l, m, re, im: Galactic a_lm in µK, in order, for every m from 0 to l."""
    read = read_map if is_map(path) else read_coefficients
    return read(path, multipole_range(options), options)


def multipole_range(options: Options) -> range:
    lowest = whole_number(options, "lmin", 2, 2, HIGHEST_MULTIPOLE)
    return range(
        lowest, whole_number(options, "lmax", max(lowest, 5), lowest, HIGHEST_MULTIPOLE) + 1
    )
