"""Runs of the sampler on a problem whose answer is known."""

import time
from collections.abc import Iterable
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.known import Known
from runners import estimate_evidence


def trial(known: Known, seed: int, **settings: Any) -> dict[str, float]:
    """`miss` is the estimate less the known value; `seconds` are of CPU time."""
    model = known.build()
    start = time.process_time()
    result = estimate_evidence(model, seed=seed, allow_untrusted=True, **settings)
    return {
        "miss": result.log_z - known.log_z,
        "error": result.log_z_error,
        "trusted": result.trusted,
        "seconds": time.process_time() - start,
        "calls": result.likelihood_calls,
    }


def trials(known: Known, seeds: Iterable[int], jobs: int = 1, **settings: Any) -> pd.DataFrame:
    return pd.DataFrame(Parallel(jobs)(delayed(trial)(known, seed, **settings) for seed in seeds))
