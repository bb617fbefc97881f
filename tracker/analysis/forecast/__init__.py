"""The ln B to expect from observations that are yet to be made."""

from tracker.analysis.forecast.forecasting import forecast

__all__ = ["forecast"]
