"""Planck's four component-separated maps of 2018, at Nside 128."""

from functools import partial

from pandas import DataFrame

from tracker.datasets.downloads import PublicFile, fetch
from tracker.papers.cmb.maps import read_map
from tracker.papers.cmb.skies import multipole_range
from tracker.problem import Options

_FOLDER = (
    "https://raw.githubusercontent.com/LauraHerold/CMBanom/"
    "aaf8137427d54ce4c77e59734391aca491a4a8db/data/real"
)
_CREDIT = (
    "Planck 2018 maps: ESA and the Planck Collaboration. This copy was degraded by Herold et al. "
    "(arXiv:2509.03720), and has not been compared with the Planck Legacy Archive's."
)
_UNSTATED = {"unit": "uK", "frame": "galactic", "beam": 1.0}  # by the files' headers


def _load(method: str, sha256: str, options: Options) -> DataFrame:
    name = f"map_{method}_nside_128.fits"
    multipoles = multipole_range(options)
    path = fetch(PublicFile(name, f"{_FOLDER}/{name}", sha256, _CREDIT))
    table = read_map(path, multipoles, _UNSTATED)
    table.attrs["credit"] = _CREDIT
    return table


smica = partial(_load, "smica", "1fda86de628c43820e999ad1564960cb5350c972c7f820b4132d6c6d149a8272")
nilc = partial(_load, "nilc", "63f3b41ea5a0e934d2d425ccb7c51b12539e4fb147e75e18a92e18e003bee352")
sevem = partial(_load, "sevem", "c395a7fcf955560a62d7b8404eb3ff19e868d6c03c0ad83dbf99571951e12ab9")
commander = partial(
    _load, "commander", "2f88c2d385e3c96a8ead4d98254e8b92ad4f460c58810697ad61132f2ff0020b"
)
