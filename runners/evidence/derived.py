"""Adding a model's fixed and derived parameters to a result."""

from dataclasses import replace

import numpy as np

from runners.arrays import normalised
from runners.evaluator.derived import derive, derive_where
from runners.evidence.summaries import NO_WEIGHT, summarise
from runners.model import Model
from runners.result import Result


def with_derived(model: Model, result: Result) -> Result:
    if not (model.derived or model.prior.fixed):
        return result
    pool, shape = result.chain.pool, result.chain.log_likelihood.shape
    derived = derive_where(model, pool.parameters, normalised(pool.log_weight) > NO_WEIGHT)
    flat = {name: trace.ravel() for name, trace in result.chain.posterior.items()}
    found, missing = derive(model, flat), np.full(shape, np.nan)
    traces = {name: found.get(name, missing).reshape(shape) for name in derived}
    own = replace(result.chain, posterior=traces, pool=replace(pool, parameters=derived))
    best_fit, mode = (
        _derived_at(model, {each.name: getattr(each, place) for each in result.summaries})
        for place in ("max_likelihood", "mode")
    )
    summaries = [replace(each, derived=True) for each in summarise(model, own, best_fit, mode)]
    chain = replace(
        own, posterior=result.chain.posterior | traces, pool=replace(pool, derived=derived)
    )
    return replace(result, chain=chain, summaries=result.summaries + summaries)


def _derived_at(model: Model, point: dict[str, float | None]) -> dict[str, float]:
    if None in point.values():
        return {}
    discrete = model.prior.discrete_names()
    draw = {
        name: np.array([x], int if name in discrete and x is not None and x % 1 == 0 else float)
        for name, x in point.items()
    }
    return {name: x.item() for name, x in derive(model, draw).items() if np.isfinite(x[0])}
