"""From a finished run to its result."""

from dataclasses import replace

import numpy as np

from runners.arrays import Array, log_sum_exp, normalised, resample
from runners.chain import Chain, Ladder, Pool
from runners.errors import ModelError
from runners.evidence import rlr
from runners.evidence.criteria import information_criteria
from runners.evidence.draws import Draws
from runners.evidence.estimators import by_replica
from runners.evidence.laplace import laplace
from runners.evidence.maximum import find_maximum
from runners.evidence.summaries import summarise
from runners.evidence.thinning import thin
from runners.likelihood import log_likelihood
from runners.model import Model
from runners.result import Diagnostic, Estimate, Result
from runners.tempering.judging import Verdict
from runners.tempering.run import Run

_MOST_STORED_DRAWS = 50_000  # At the default size. More would slow sweeps, and help them little.


def conclude(run: Run, verdict: Verdict) -> Result:
    target, model = run.target, run.target.model
    log_mass, mass_error = run.state.log_prior_mass
    chain, z = _chain(run, verdict)
    log_z = float(verdict.estimates["normalisers"].value[-2]) - log_mass
    estimates = {"rlr": Estimate(log_z, verdict.error)}
    for name, found in verdict.estimates.items():
        if name != "normalisers":
            error = float(np.hypot(found.error, mass_error))
            estimates[name] = Estimate(float(found.value) - log_mass, error)

    pool = chain.pool
    sample = resample(normalised(pool.log_weight), 2000, run.rng)
    covariance = np.atleast_2d(np.cov(z[sample].T)) + 1e-24 * np.eye(target.dimension)

    def starts(heights: Array) -> Array:
        # The best draw of all, and the best of a few subsets, which may lie in other modes.
        best = [part[heights[part].argmax()] for part in np.split(sample[:500], 4)]
        return z[[heights.argmax(), *best]]

    def calls_left() -> int:
        return run.settings.max_calls - target.calls

    heights = np.where(np.isfinite(pool.log_prior), pool.log_prior, -np.inf) + pool.log_likelihood
    mode, height = find_maximum(target, starts(heights), covariance, calls_left() / 3, True)
    height -= log_mass
    if model.best_fit:
        fit = model.best_fit()
        best_fit, highest = fit.parameters, model.power * fit.log_likelihood
    else:
        best_fit, highest = find_maximum(
            target, starts(pool.log_likelihood), covariance, calls_left() / 2
        )
    criteria = information_criteria(highest, target.dimension, model.observations)
    criteria["max_log_posterior"] = height
    summaries = summarise(model, chain, best_fit, mode)
    scales = np.array([summary.q84 - summary.q16 for summary in summaries]) / 2
    estimates["laplace"] = found_laplace = laplace(target, mode, height, scales, calls_left())
    if found_laplace.log_z is not None:
        at_mode = model.prior.log_density({name: np.array([x]) for name, x in mode.items()})[0]
        criteria["log_occam_factor"] = found_laplace.log_z - (height + log_mass - float(at_mode))
    return Result(
        log_z,
        verdict.error,
        target.calls,
        estimates,
        verdict.diagnostics,
        criteria,
        summaries,
        chain,
    )


def _chain(run: Run, verdict: Verdict) -> tuple[Chain, Array]:
    """The chain to store, and its pooled draws' coordinates."""
    target, draws, betas = run.target, verdict.draws, run.state.betas
    log_mass, mass_error = run.state.log_prior_mass
    normalisers = verdict.estimates["normalisers"]
    counts = np.bincount(draws.rung, minlength=len(betas) + 1)
    densities = rlr.log_densities(betas, draws.log_likelihood, draws.log_reference)
    log_weight = (
        draws.log_likelihood - rlr.lose_labels(densities, counts, normalisers.value).log_pooled
    )

    megabytes = run.settings.chain_megabytes
    row_bytes = 8 * (target.dimension + 6)
    traces = by_replica(draws, np.arange(len(draws)), len(betas) - 1)
    traces = traces[:, :: int(np.ceil(traces.size * row_bytes / (0.25e6 * megabytes)))]
    room = min(megabytes * 1e6 / row_bytes - traces.size, _MOST_STORED_DRAWS * megabytes / 9)
    chosen, chances = thin(normalised(log_weight), draws.rung < len(betas), int(room), run.rng)
    kept: Draws = draws[chosen]
    log_weight = log_weight[chosen] - np.log(chances)
    parameters = target.parameters(kept.z)
    pool = Pool(
        parameters={name: np.ascontiguousarray(values) for name, values in parameters.items()},
        log_likelihood=kept.log_likelihood,
        log_prior=target.model.prior.log_density(parameters) - log_mass,
        log_reference=kept.log_reference,
        # Thinning adds noise to the weights' sum, which is known better: it is Z.
        log_weight=log_weight - log_sum_exp(log_weight) + normalisers.value[-2] - log_mass,
        rung=kept.rung,
        replica=kept.replica,
        betas=betas,
        counts=counts,
        log_normalisers=normalisers.value,
        influence=normalisers.influence,
        log_prior_mass_error=mass_error,
    )
    posterior = target.parameters(draws.z[traces.ravel()])
    posterior = {name: values.reshape(traces.shape) for name, values in posterior.items()}
    return Chain(posterior, draws.log_likelihood[traces], pool, verdict.ladder), kept.z


def conclude_exactly(model: Model) -> Result:
    """With no free parameter, the evidence is the likelihood."""
    value = log_likelihood(model, {})
    log_z = float(value[0])
    if not np.isfinite(log_z):
        raise ModelError(
            "The model has no parameter and its likelihood is zero: the data rule it out."
        )
    betas, zero, missing = np.array([0.0, 1.0]), np.zeros(1), np.full(2, np.nan)
    pool = Pool(
        {},
        value,
        zero,
        np.full(1, -np.inf),
        value,
        np.ones(1, int),
        np.zeros(1, int),
        betas,
        counts=np.array([0, 1, 0]),
        log_normalisers=np.array([0, log_z, 0]),
        influence=np.zeros((1, 3)),
    )
    chain = Chain(
        {}, value[None], pool, Ladder(betas, np.full(2, log_z), missing, missing, missing)
    )
    highest = model.power * model.best_fit().log_likelihood if model.best_fit else log_z
    criteria = information_criteria(highest, 0, model.observations)
    criteria |= {"max_log_posterior": log_z, "log_occam_factor": 0.0}
    exact = Estimate(log_z, 0.0)
    estimates = {"rlr": exact, "laplace": replace(exact, error=None)}
    return Result(log_z, 0.0, 1, estimates, [Diagnostic("kl_divergence", 0.0)], criteria, [], chain)
