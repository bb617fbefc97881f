"""Giving a model's `log_prior_factor` back to the prior: methods sample it as part of ln L."""

from dataclasses import replace

from runners.arrays import Array, Parameters, normalised, repeated
from runners.model import Model
from runners.result import Result


def with_prior_factor(model: Model, result: Result) -> Result:
    """The best fits were those of the product, so they and all that follows from them go."""
    if model.log_prior_factor is None:
        return result
    chain, pool = result.chain, result.chain.pool

    def without(log_likelihood: Array, parameters: Parameters) -> Array:
        flat = {name: values.ravel() for name, values in parameters.items()}
        return log_likelihood - model.log_factor(flat).clip(-1e300).reshape(log_likelihood.shape)

    factors = model.log_factor(pool.parameters).clip(-1e300)
    pool = replace(
        pool,
        log_likelihood=pool.log_likelihood - factors,
        log_prior=pool.log_prior + factors,
        tempering=None,
        log_z_error=result.log_z_error,
    )
    divergence = normalised(pool.log_weight) @ pool.log_likelihood.clip(-1e300) - result.log_z
    return replace(
        result,
        chain=replace(
            chain, pool=pool, log_likelihood=without(chain.log_likelihood, chain.posterior)
        ),
        estimates={name: each for name, each in result.estimates.items() if name != "laplace"},
        diagnostics=[
            replace(each, value=float(divergence)) if each.name == "kl_divergence" else each
            for each in result.diagnostics
        ],
        criteria={},
        summaries=[replace(each, max_likelihood=None) for each in result.summaries],
        modes=[
            replace(m, log_likelihood=m.log_likelihood - model.log_factor(repeated(m.place, 1))[0])
            for m in result.modes
        ],
    )
