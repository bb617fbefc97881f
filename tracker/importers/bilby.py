"""bilby's results. Its own reader would import whatever modules the file names."""

import gzip
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from runners.given import weighted
from runners.result import Estimate
from tracker import limits
from tracker.importers.foreign import ForeignResult, Unfinished, checked, with_sampled

_FIELDS = (
    *("sampler", "version", "search_parameter_keys", "use_ratio", "num_likelihood_evaluations"),
    *("log_evidence", "log_evidence_err", "log_noise_evidence"),
)


def read_bilby_json(path: Path) -> ForeignResult:
    with (gzip.open if path.suffix == ".gz" else open)(checked(path)[0], "rb") as file:
        stored = json.loads(file.read(limits.RESULT_MEGABYTES * 10**6))
    return _result(path, stored, (stored["posterior"] or {}).get("content", {}))


def read_bilby_hdf5(path: Path, file: h5py.File) -> ForeignResult:
    def value(name: str) -> Any:
        found = file[name]
        found = found.asstr()[()] if h5py.check_string_dtype(found.dtype) else found[()]
        return None if isinstance(found, str) and found == "__none__" else found

    group = file["posterior"] if isinstance(file.get("posterior"), h5py.Group) else {}
    columns = {name: each[()] for name, each in group.items() if isinstance(each, h5py.Dataset)}
    return _result(path, {name: value(name) for name in _FIELDS if name in file}, columns)


def _result(path: Path, stored: Mapping[str, Any], posterior: Mapping[str, Any]) -> ForeignResult:
    columns = {name: np.asarray(values) for name, values in posterior.items()}
    columns = {name: x for name, x in columns.items() if x.ndim == 1 and x.dtype.kind in "iuf"}
    if not columns:
        raise Unfinished(path, "it has no posterior")
    log_z, error, noise = (
        math.nan if stored.get(name) is None else float(stored[name]) for name in _FIELDS[-3:]
    )
    log_likelihood = columns.pop("log_likelihood", None)
    columns.pop("log_prior", None)
    if log_likelihood is not None and stored.get("use_ratio"):  # ln Z is absolute already.
        log_likelihood = log_likelihood + noise
    sampled = list(stored["search_parameter_keys"])
    samples = with_sampled(weighted(columns, None, log_likelihood), sampled)
    stated = {"stated": Estimate(log_z, error if error >= 0 else None)} if log_z < math.inf else {}
    version = str(stored.get("version") or "").removeprefix("bilby=").partition(":")[0]
    calls = int(stored.get("num_likelihood_evaluations") or 0) or None
    return ForeignResult("bilby", version, str(stored["sampler"]), samples, stated, [path], calls)
