"""An experiment tracker for Bayesian model selection."""
