"""The files of runs and analyses: their formats, and the workspace's checked copy."""
