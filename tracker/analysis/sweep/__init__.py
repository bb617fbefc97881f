"""Prior sensitivity: Bayes factors at other priors, by reweighting stored draws."""

from tracker.analysis.sweep.sweeping import sweep

__all__ = ["sweep"]
