"""MLflow's copy of runs, analyses and their files."""
