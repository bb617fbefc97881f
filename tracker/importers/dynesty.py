"""dynesty's live results. Its files are pickles, which could run any code."""

import sys
from typing import Any

import numpy as np

from runners.arrays import normalised
from runners.given import weighted
from runners.result import Estimate
from tracker.importers.foreign import ForeignResult, Unfinished, numbered

_MOST_LEFT = 0.05  # Of Z, in the volume within the last point


def of_dynesty(source: Any) -> ForeignResult:
    """A sampler, or its `results`."""
    results = getattr(source, "results", source)
    if not len(results.logl):
        raise Unfinished("The dynesty run", "it has no samples")
    if results.logl[-1] + results.logvol[-1] - results.logz[-1] > np.log(_MOST_LEFT):
        raise Unfinished("The dynesty run", "its evidence was still growing")
    weights = normalised(results.logwt)
    return ForeignResult(
        *("dynesty", sys.modules["dynesty"].__version__, "nested"),
        weighted(numbered(results.samples), weights, results.logl, results.samples_u),
        {"nested": Estimate(float(results.logz[-1]), float(results.logzerr[-1]))},
        likelihood_calls=int(np.sum(results.ncall)),
        named=False,
    )
