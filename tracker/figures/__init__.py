"""Figures that any problem can have. Each takes a study and options, as a problem's own do."""
