"""nautilus's sampler, live or from its checkpoint. That holds the unit cube, and no prior."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from runners.arrays import Array, log_sum_exp, normalised
from runners.given import weighted
from runners.result import Estimate
from tracker.importers.foreign import CUBE, ForeignResult, Unfinished, numbered


def read_nautilus(path: Path, group: h5py.Group) -> ForeignResult:
    shells = range(len(group.attrs["shell_n"]))
    points, values = ([group[f"{name}_{i}"][:] for i in shells] for name in ("points", "log_l"))
    return replace(_of_shells(path, group.attrs, points, values), files=[path])


def of_nautilus(sampler: Any) -> ForeignResult:
    found = _of_shells("The nautilus run", vars(sampler), sampler.points, sampler.log_l)
    cube, prior = found.samples.cube, sampler.prior
    assert cube is not None
    if not callable(prior):
        columns = dict(prior.unit_to_dictionary(cube))
    else:
        rows = prior(cube.copy()) if sampler.vectorized else [prior(u) for u in cube.copy()]
        if isinstance(rows, Mapping):
            columns = dict(rows)
        elif isinstance(rows[0], Mapping):
            columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        else:
            columns = numbered(np.array(rows))
    samples = replace(found.samples, parameters=weighted(columns).parameters)
    version = sys.modules["nautilus"].__version__
    return replace(found, samples=samples, version=version, named="p0" not in columns)


def _of_shells(
    source: object, state: Mapping[str, Any], points: Sequence[Array], values: Sequence[Array]
) -> ForeignResult:
    counts, volumes = state["shell_n"], state["shell_log_v"]
    if not (state["explored"] and counts.all()):
        raise Unfinished(source, "nautilus had not yet explored and sampled every shell")
    starts = state["shell_end_exp"] * bool(state["_discard_exploration"])
    cube, log_likelihood = (
        np.concatenate([shell[start:] for shell, start in zip(each, starts, strict=True)])
        for each in (points, values)
    )
    log_weights = np.repeat(volumes - np.log(counts), counts) + log_likelihood
    weights = normalised(log_weights)
    stated = Estimate(float(log_sum_exp(log_weights)), float(np.linalg.norm(weights)))
    samples = weighted(numbered(cube, CUBE), weights, log_likelihood, cube)
    calls = int(state["n_like"])
    return ForeignResult("nautilus", "", "nested", samples, {"nested": stated}, (), calls)
