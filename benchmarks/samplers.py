"""The other samplers that we compare with, at their default settings."""

import logging
import time
from collections.abc import Callable

import numpy as np
from scipy import stats
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from benchmarks.known import Known
from runners.arrays import Array

Function = Callable[[Array], Array]


def nautilus(
    transform: Function, likelihood: Function, size: int, seed: int
) -> tuple[float, float]:
    from nautilus import Sampler

    sampler = Sampler(transform, likelihood, n_dim=size, vectorized=True, seed=seed)
    sampler.run()
    return sampler.log_z, sampler.n_eff**-0.5


def dynesty(transform: Function, likelihood: Function, size: int, seed: int) -> tuple[float, float]:
    from dynesty import NestedSampler

    sampler = NestedSampler(
        lambda x: likelihood(x[None])[0],
        lambda u: transform(u[None])[0],
        size,
        rstate=np.random.default_rng(seed),
    )
    sampler.run_nested(print_progress=False)
    return sampler.results.logz[-1], sampler.results.logzerr[-1]


def ultranest(
    transform: Function, likelihood: Function, size: int, seed: int
) -> tuple[float, float]:
    from ultranest import ReactiveNestedSampler

    logging.getLogger("ultranest").addHandler(logging.NullHandler())
    np.random.seed(seed)  # noqa: NPY002  It has no generator of its own.
    names = [f"x{index}" for index in range(size)]
    sampler = ReactiveNestedSampler(names, likelihood, transform, vectorized=True)
    found = sampler.run(show_status=False, viz_callback=False)
    return found["logz"], found["logzerr"]


def pocomc(transform: Function, likelihood: Function, size: int, seed: int) -> tuple[float, float]:
    import pocomc
    import torch

    torch.set_num_threads(1)
    prior = pocomc.Prior([stats.uniform()] * size)
    sampler = pocomc.Sampler(
        prior, lambda u: likelihood(transform(u)), vectorize=True, random_state=seed
    )
    sampler.run(progress=False)
    return sampler.evidence()


def pyvbmc(transform: Function, likelihood: Function, size: int, seed: int) -> tuple[float, float]:
    """In the unit cube, from its centre, with each prior's central 68% as the plausible range."""
    from pyvbmc import VBMC

    np.random.seed(seed)  # noqa: NPY002
    start, *bounds = (np.full((1, size), x) for x in (0.5, 0.0, 1.0, 0.16, 0.84))
    sampler = VBMC(
        lambda u: float(likelihood(transform(np.atleast_2d(u)))[0]),
        *(start, *bounds),
        options={"display": "off"},
    )
    found = sampler.optimize()[1]
    return float(found["elbo"]), float(found["elbo_sd"])


NESTED = {"nautilus": nautilus, "dynesty": dynesty, "UltraNest": ultranest}
PEERS = NESTED | {"pocoMC": pocomc, "PyVBMC": pyvbmc}


def peer_trial(peer: str, known: Known, seed: int) -> dict[str, float]:
    """As `trials.trial`, with the same prior transform and likelihood code."""
    model, calls = known.build(), 0

    def transform(unit: Array) -> Array:
        z = ndtri(unit.clip(1e-15, 1 - 1e-15))
        return np.column_stack(list(model.prior.transform(z).values()))

    def likelihood(points: Array) -> Array:
        nonlocal calls
        calls += len(points)
        return model.log_likelihood(dict(zip(model.prior.names, points.T, strict=True)))

    with threadpool_limits(1):
        start = time.process_time()
        log_z, error = PEERS[peer](transform, likelihood, model.prior.dimension, seed)
        seconds = time.process_time() - start
    return {"miss": log_z - known.log_z, "error": error, "seconds": seconds, "calls": calls}
