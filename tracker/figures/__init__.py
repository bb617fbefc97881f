"""Figures that any problem can have."""
