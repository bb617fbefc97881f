"""Runs of the sampler on a problem whose answer is known."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.known import Known
from runners import Model, ModelError, Result, estimate_evidence

# A value is wrong if it is off by more than both: so many errors, and so much in ln Z.
WRONG_ERRORS, WRONG_MISS = 5, 0.05


def no_result(reason: str) -> dict[str, Any]:
    """The row of a run that gave no value. It counts as tried and not trusted."""
    row = {"log_z": np.nan, "error": np.nan, "trusted": False, "failed": "", "calls": np.nan}
    return row | {"seconds": np.nan, "refusal": " ".join(reason.split())}


def attempt(build: Callable[[], Model], seed: int, **settings: Any) -> dict[str, Any]:
    """One run. `failed` names the checks that it failed; `seconds` are of CPU time."""
    start = time.process_time()
    try:
        model = build()
        start = time.process_time()
        result = estimate_evidence(model, seed=seed, allow_untrusted=True, **settings)
    except ModelError as error:
        return no_result(str(error)) | {"seconds": time.process_time() - start}
    return row_of(result, time.process_time() - start)


def row_of(result: Result, seconds: float) -> dict[str, Any]:
    return {
        "log_z": result.log_z,
        "error": result.log_z_error,
        "trusted": result.trusted,
        "failed": " ".join(check.name for check in result.diagnostics if not check.passed),
        "calls": result.likelihood_calls,
        "seconds": seconds,
        "refusal": "",
    }


def compared(run: dict[str, Any], known: Known) -> dict[str, Any]:
    """Adds `miss`, the estimate less the known value, and its size in their combined errors."""
    miss = run["log_z"] - known.log_z
    with np.errstate(divide="ignore", invalid="ignore"):
        return {"miss": miss, "errors_off": abs(miss) / np.hypot(run["error"], known.error)} | run


def trial(known: Known, seed: int, **settings: Any) -> dict[str, Any]:
    return compared(attempt(known.build, seed, **settings), known)


def trials(known: Known, seeds: Iterable[int], jobs: int = 1, **settings: Any) -> pd.DataFrame:
    return pd.DataFrame(Parallel(jobs)(delayed(trial)(known, seed, **settings) for seed in seeds))


def trusted_and_wrong(runs: pd.DataFrame) -> pd.Series:
    return runs["trusted"] & (runs["errors_off"] > WRONG_ERRORS) & (runs["miss"].abs() > WRONG_MISS)
