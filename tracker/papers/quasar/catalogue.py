"""Catalogues of absorbers: a user's own, the public one, and simulated ones."""

import re
from pathlib import Path

import numpy as np
from pandas import DataFrame

from runners.arrays import Array
from runners.problems.hyperparameters import number
from runners.problems.quasar import GROUPS, simulate_catalogue
from runners.problems.quasar.sky import format_j2000
from tracker.datasets import columns
from tracker.datasets.downloads import PublicFile, fetch
from tracker.datasets.tables import read_table
from tracker.errors import TrackerError
from tracker.limits import TABLE_ROWS
from tracker.papers.options import whole_number
from tracker.papers.quasar import positions
from tracker.problem import Options

KING_2012 = PublicFile(
    name="full-parse.tsv",
    url="https://raw.githubusercontent.com/jbwhit/fine-structure-inference/"
    "aa2133c0ff7ff4da8d0917133e3451328b67e2c8/data/full-parse.tsv",
    sha256="9306781be1897d27be61af54eef57ea6c8b9d113beb768eb27cbc204a6b5af94",
    credit="King et al. 2012 (MNRAS 422, 3370) and Webb et al. 2011, as parsed by J. Whitmore "
    "(MIT licence): a third-party copy",
)

# Our column names, and the public catalogue's for the same thing.
_ALIASES = {"name": "J2000", "z": "zabs", "sigma": "eda", "group": "sigflag"}
_GROUP_SPELLINGS = {
    spelling: group
    for group, spellings in zip(
        GROUPS,
        [
            ("1", "1.0", "kecklc", "lc", "kecklowcontrast"),
            ("2", "2.0", "keckhc", "hc", "keckhighcontrast"),
            ("3", "3.0", "vlt"),
        ],
        strict=True,
    )
    for spelling in spellings
}


def load(path: Path, options: Options) -> DataFrame:
    """A catalogue file as the problem's table. One of future `targets` needs no Δα/α."""
    unit = options.get("unit")
    if isinstance(unit, bool) or not isinstance(unit, int | float) or not 0 < unit <= 1:
        raise TrackerError(
            f"{path.name}: state the unit of Δα/α and its error as a number in [dataset], such as "
            "unit = 1e-6 for parts per million, unit = 1e-5, or unit = 1 for plain fractions."
        )
    table = read_table(path, options)
    if columns.has(table, "ra") or columns.has(table, "dec"):
        ra, dec = positions.from_coordinates(table, options.get("ra_unit"))
    else:
        ra, dec = positions.from_names(table, _heading(table, "name", options, prefer="J2000"))
    if columns.has(table, name := _heading(table, "name", options)):
        names = columns.texts(table, name)
    else:
        names = [format_j2000(*position) for position in zip(ra, dec, strict=True)]
    z = columns.numbers(table, _heading(table, "z", options, prefer="zabs"), positive=True)
    da = np.zeros(len(table)) if options.get("targets") else columns.numbers(table, "da")
    sigma = columns.numbers(table, _heading(table, "sigma", options), positive=True)
    # Rounded far below any measurement, so that notation and unit leave the identity alone.
    return DataFrame(
        {
            "name": names,
            "ra": ra.round(6) % 360,
            "dec": dec.round(6),
            "z": z,
            "da": _rescaled(da, unit),
            "sigma": _rescaled(sigma, unit),
            "group": _groups(table, _heading(table, "group", options)),
        }
    )


def king2012(options: Options) -> DataFrame:
    catalogue = load(fetch(KING_2012), {"unit": 1e-6})
    catalogue.attrs["credit"] = KING_2012.credit
    return catalogue


def simulated(options: Options) -> DataFrame:
    truth = options.get("truth", {})
    if not isinstance(truth, dict):
        raise TrackerError("truth must be a table of parameters, as in truth = { B = 0.2 }.")
    table = simulate_catalogue(
        size=whole_number(options, "size", 300, 1, TABLE_ROWS),
        seed=whole_number(options, "seed", 1, 0, 2**32),
        hypothesis=str(options.get("hypothesis", "dipole")),
        error_model=str(options.get("error_model", "A0A0A0")),
        truth={name: number(truth, name, 0.1) for name in truth},
    )
    del table.attrs["truth"]  # It would count towards the identity, yet no model reads it.
    return table


def _heading(table: DataFrame, name: str, options: Options, prefer: str | None = None) -> str:
    """The column that holds `name`. One that the study maps comes first."""
    mapped = [str(ours).casefold() for ours in options.get("columns", {})]
    candidates = [name, _ALIASES[name]]
    candidates.sort(key=lambda heading: (heading.casefold() not in mapped, heading != prefer))
    return next((heading for heading in candidates if columns.has(table, heading)), name)


def _rescaled(values: Array, unit: float) -> list[float]:
    return [float(f"{value:.12g}") for value in values * (unit / 1e-5)]


def _groups(table: DataFrame, column: str) -> list[str | None]:
    spellings = [re.sub(r"(?<=\w)[\s_-]+", "", text) for text in columns.texts(table, column)]
    groups = [_GROUP_SPELLINGS.get(spelling.casefold()) for spelling in spellings]
    problem = "is not an error group: write Keck LC, Keck HC or VLT, or 1, 2 or 3 for those"
    columns.require(table, column, np.array([group is not None for group in groups]), problem)
    return groups
