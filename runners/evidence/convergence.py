"""R-hat and effective sample size of Markov chains (Vehtari et al. 2021)."""

import numpy as np
from scipy.special import ndtri

from runners.arrays import Array


def r_hat(traces: Array) -> float:
    """Rank-normalised split R-hat of traces, (chains, steps)."""
    within, total = _variances(_split_ranks(traces))
    return float(np.sqrt(total / max(within, 1e-12))) if total > 1e-20 else 1.0


def bulk_effective_size(traces: Array) -> float:
    """By Geyer's initial monotone sequence, from the same split and ranked traces."""
    chains = _split_ranks(traces)
    within, total = _variances(chains)
    if total <= 1e-20:
        return float(traces.size)
    steps = chains.shape[1]
    spectrum = np.abs(np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * steps)) ** 2
    covariance = np.fft.irfft(spectrum.mean(axis=0))[:steps] / steps
    correlation = 1 - (within - covariance) / total
    correlation[0] = 1
    pairs = correlation[: steps // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(min=0).sum() - 1
    return float(chains.size / max(time, 1))


def _split_ranks(traces: Array) -> Array:
    half = traces.shape[1] // 2
    chains = np.concatenate([traces[:, :half], traces[:, -half:]])
    _, inverse, counts = np.unique(chains, return_inverse=True, return_counts=True)
    ranks = np.cumsum(counts) - (counts - 1) / 2
    return ndtri((ranks - 0.375) / (chains.size + 0.25))[inverse].reshape(chains.shape)


def _variances(chains: Array) -> tuple[float, float]:
    steps = chains.shape[1]
    within = chains.var(axis=1, ddof=1).mean()
    return within, within * (steps - 1) / steps + chains.mean(axis=1).var(ddof=1)
