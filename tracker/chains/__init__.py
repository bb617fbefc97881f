"""A run's files: their formats, the workspace's checked copy, and MLflow's."""
