"""An experiment tracker for Bayesian model selection."""

from tracker.errors import TrackerError
from tracker.problem import Problem

__all__ = ["Problem", "TrackerError"]
