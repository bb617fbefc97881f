"""Parallel tempering, and the warm-up that tunes it."""
