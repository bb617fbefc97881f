"""Simulated catalogues with a known truth."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from runners.errors import ModelError
from runners.problems.quasar.model import build
from runners.problems.quasar.notation import GROUPS
from runners.problems.quasar.sky import format_j2000, parse_j2000

if TYPE_CHECKING:
    from pandas import DataFrame

# Round numbers of the size that the paper discusses. They are not fits to any data.
_FIELD = {"m": -0.2, "B": 0.15, "ra": 260.0, "dec": -60.0}
_ERRORS = {
    "bias": (-0.5, -0.5, 0.2),
    "scatter": (0.5, 1.5, 1.0),
    "skew": (-3.0, 0.0, 3.0),
    "shift": (0.5, 1.0, 1.0),
    "eta": (0.6, 0.6, 0.4),
}
TRUTH = _FIELD | {
    f"{name}_{group}": value
    for name, values in _ERRORS.items()
    for group, value in zip(GROUPS, values, strict=True)
}
_SHARES = (0.4, 0.1, 0.5)
_DECLINATIONS = {"keck_lc": (-25, 80), "keck_hc": (-25, 80), "vlt": (-80, 15)}


def simulate_catalogue(
    size: int = 300,
    seed: int = 1,
    hypothesis: str = "dipole",
    error_model: str = "A0A0A0",
    truth: Mapping[str, float] | None = None,
) -> "DataFrame":
    """A simulated survey from a northern and a southern telescope.

    `truth` overrides values of `TRUTH`. Those that were used are in the table's `attrs["truth"]`.
    """
    from pandas import DataFrame

    rng = np.random.default_rng(seed)
    groups = np.array(GROUPS)[np.searchsorted(np.cumsum(_SHARES), (np.arange(size) + 0.5) / size)]
    south, north = np.sin(np.radians([_DECLINATIONS[group] for group in groups])).T
    positions = rng.uniform(0, 360, size), np.degrees(np.arcsin(rng.uniform(south, north)))
    names = [format_j2000(ra, dec) for ra, dec in zip(*positions, strict=True)]
    ra, dec = np.array([parse_j2000(name) for name in names]).T
    z, sigma = rng.uniform(0.4, 3.2, size).round(4), rng.lognormal(0.4, 0.6, size).round(3)
    survey = DataFrame(
        {"name": names, "ra": ra, "dec": dec, "z": z, "da": 0.0, "sigma": sigma, "group": groups}
    )

    model = build(survey, hypothesis, error_model, {})
    values = {name: TRUTH[name] for name in model.prior.names} | dict(truth or {})
    if len(values) > model.prior.dimension:
        raise ModelError(
            f"{hypothesis}/{error_model} has no parameter '{list(values)[-1]}'. "
            f"It has {', '.join(model.prior.names)}."
        )
    if model.prior.log_density({name: np.array([v]) for name, v in values.items()})[0] == -np.inf:
        raise ModelError(
            "The truth is impossible: B, scatter and shift are at least 0, eta is between 0 and "
            "1, and dec between −90 and 90."
        )
    assert model.simulate is not None
    # Rounded as a published table is, so that its identity is the same on every processor.
    catalogue = model.simulate(values, rng).round({"da": 3})
    catalogue.attrs.update(simulated=True, truth=values)
    return catalogue
