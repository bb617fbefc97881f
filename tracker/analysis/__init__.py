"""Answers computed from stored chains: sweeps, forecasts, diagnostics and significance."""
