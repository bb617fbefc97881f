"""The checks that decide whether an error bar can be believed."""

import numpy as np

from runners.arrays import Array
from runners.evidence.convergence import bulk_effective_size, r_hat
from runners.evidence.estimators import Replicated
from runners.result import Diagnostic

MORE = "Raise max_calls under [sampler], so that the run can adapt and sample for longer."
_MOST_SIGMAS = 4.0


def at_most(name: str, value: float, limit: float, explanation: str) -> Diagnostic:
    passed = bool(value <= limit)
    return Diagnostic(name, float(value), limit, passed, "" if passed else explanation)


def at_least(name: str, value: float, limit: float, explanation: str) -> Diagnostic:
    passed = bool(value >= limit)
    return Diagnostic(name, float(value), limit, passed, "" if passed else explanation)


def cross_checks(log_z: Replicated, estimates: dict[str, Replicated]) -> list[Diagnostic]:
    """How many errors of their difference lie between RLR and each unbiased cross-check."""
    causes = {
        "stepping_stone": "The tempered rungs alone give another ln Z, so they are not in "
        "equilibrium, or they pass by a narrow peak.",
        "importance": "The reference density alone gives another ln Z, so it misses part of the "
        "posterior, or the walkers are not in equilibrium.",
    }
    checks = []
    for name, cause in causes.items():
        if name in estimates:
            gap = estimates[name] - log_z
            # A gap well inside the stated error does no harm, however sure it is.
            sigmas = float(abs(gap.value)) / max(gap.error, log_z.error / _MOST_SIGMAS, 1e-9)
            words = f"{cause} They differ by {abs(gap.value):.3f}. {MORE}"
            checks.append(at_most(f"{name}_agreement", sigmas, _MOST_SIGMAS, words))
    return checks


def replica_agreement(log_z: Replicated) -> Diagnostic:
    squares = log_z.influence**2
    share = squares.max() / max(squares.sum(), 1e-18)
    words = (
        f"One replica holds {share:.0%} of the variance of ln Z: it has found something that the "
        f"others have not, so the error bar is not known. {MORE}"
    )
    return at_most("replica_agreement", share, 0.4, words)


def mixing(traces: dict[str, Array], tail: float) -> list[Diagnostic]:
    """The worst R-hat and effective size among the posterior's traces, (replicas, steps).

    Where the reference's weights have a heavy `tail` (Pareto k), only the walkers cover part of
    the posterior, and they are held to more.
    """
    ratio, slowest = max((r_hat(trace), name) for name, trace in traces.items())
    size, fewest = min((bulk_effective_size(trace), name) for name, trace in traces.items())
    return [
        at_most(
            "r_hat",
            ratio,
            1.1 if tail < 0.55 else 1.04,
            f"The replicas disagree on the posterior of {slowest}: its walkers mix slowly, or are "
            f"stuck in different modes. {MORE} Parameters that are less entangled also help.",
        ),
        at_least(
            "effective_sample_size",
            size,
            400,
            f"The posterior's walkers hold only {size:.0f} independent draws of {fewest}. {MORE}",
        ),
    ]


def ladder_checks(overlap: Array, swap_rate: Array, support: float) -> list[Diagnostic]:
    """`support` is the share of the prior with L > 0, all that the next rung can overlap."""
    scale = np.ones(len(overlap))
    overlap, swap_rate = overlap.copy(), swap_rate.copy()
    if support < 0.01:  # Too few draws to judge the first gap by; the reference spans it.
        overlap[0] = swap_rate[0] = 1
    else:
        scale[0] = support
    words = f"Two neighbouring rungs hardly meet, so the ladder is broken between them. {MORE}"
    return [
        at_least("overlap", min((overlap / scale).min(), 1), 0.03, words),
        at_least("swap_rate", min((swap_rate / scale).min(), 1), 0.01, words),
    ]
