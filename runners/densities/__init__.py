"""Normalised densities on the latent coordinates, to sample and to evaluate."""
