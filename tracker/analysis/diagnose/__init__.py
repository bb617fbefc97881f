"""Which observations drive a Bayes factor, and whether a model could have made its data."""

from tracker.analysis.diagnose.check import Check
from tracker.analysis.diagnose.diagnosing import diagnose

__all__ = ["Check", "diagnose"]
