"""One function for each command. They open a study, ask of it, and store what is to be kept.

Each gives a typed result for `tracker.cli` to render. `frames` wraps them for notebooks.
"""
