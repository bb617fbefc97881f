"""A NumPyro model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import distributions, handlers, infer
from numpyro.distributions.transforms import biject_to
from numpyro.infer.util import compute_log_probs

from runners.adapters import program
from runners.arrays import Array, Parameters
from runners.errors import ModelError
from runners.model import Model
from runners.priors.unconstrained import CHAINS, PRIOR_DRAWS, STEPS, Unconstrained

_BATCHES = 1, 32, 1024  # JAX compiles afresh for each size.


def adapt(model: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Model:
    """The model that `MCMC.run(key, *args, **kwargs)` would sample, in double precision."""
    with jax.enable_x64(True):
        prior = _Prior(partial(model, *args, **kwargs))
    program.require_plain_terms(prior.factors, prior.observed, "factor")
    return program.program_model(
        prior,
        prior.shapes,
        prior.compiled(prior.log_likelihood),
        prior.compiled(prior.deterministic),
        prior.derived_shapes,
        prior.observed,
    )


class _Prior(Unconstrained):
    def __init__(self, model: Callable[[], Any]) -> None:
        self._model = model
        tried = handlers.substitute(handlers.seed(model, 0), substitute_fn=_proper_value)
        trace = handlers.trace(tried).get_trace()
        sites = {name: site for name, site in trace.items() if site["type"] == "sample"}
        free = {name: site for name, site in sites.items() if not site["is_observed"]}
        self._data = [name for name in sites if name not in free]
        self.factors = [
            name for name in self._data if isinstance(sites[name]["fn"], distributions.Unit)
        ]
        self.observed = [sites[name]["value"] for name in self._data if name not in self.factors]
        self.doubtful = [name for name, site in free.items() if not _is_plain(site["fn"])]
        plates = {name: site["args"] for name, site in trace.items() if site["type"] == "plate"}
        for name, (size, taken) in plates.items():
            if taken not in (None, size):
                raise ModelError(f"The plate {name} is subsampled, so ln L would be random.")
        self.shapes = {name: jnp.shape(site["value"]) for name, site in free.items()}
        self.derived_shapes = {
            name: jnp.shape(site["value"])
            for name, site in trace.items()
            if site["type"] == "deterministic"
        }
        self._free_shapes = {
            name: biject_to(site["fn"].support).inverse_shape(self.shapes[name])
            for name, site in free.items()
        }
        self._compiled: dict[str, Callable[[Array], Array]] = {}
        super().__init__(
            program.variables_in(self._free_shapes), len(program.names_in(self.shapes))
        )

    def constrain(self, x: Array) -> Array:
        return self.compiled(self._forward)(x)[:, :-1]

    def unconstrain(self, values: Array) -> Array:
        return self.compiled(self._backward)(values)

    def log_density(self, values: Array) -> Array:
        found = self.compiled(self._log_prior)(values)
        return np.where(np.isfinite(self.unconstrain(values)).all(axis=1), found, -np.inf)

    def log_density_of_coordinates(self, x: Array) -> Array:
        found = self.compiled(self._forward)(x)
        return np.asarray(self.compiled(self._log_prior)(found[:, :-1]) + found[:, -1])

    def sample(self) -> Array:
        with jax.enable_x64(True):
            predictive = infer.Predictive(self._model, num_samples=PRIOR_DRAWS)
            drawn = predictive(jax.random.key(0))
        return np.hstack([np.reshape(drawn[name], (PRIOR_DRAWS, -1)) for name in self.shapes])

    def alone(self, name: str) -> "_Prior":
        others = program.unpacked(self.typical, self.shapes)
        del others[name]
        with jax.enable_x64(True):
            return _Prior(handlers.condition(self._model, data=others))

    def nuts(self, seed: int) -> Parameters:
        with jax.enable_x64(True):
            kernel = infer.NUTS(self._model, target_accept_prob=0.9)
            sizes = {"num_warmup": STEPS // 2, "num_samples": STEPS, "num_chains": CHAINS}
            mcmc = infer.MCMC(kernel, chain_method="sequential", progress_bar=False, **sizes)
            mcmc.run(jax.random.key(seed))
            draws = {name: np.asarray(x) for name, x in mcmc.get_samples(True).items()}
        jax.clear_caches()  # Each run leaves compiled code, until a worker can map no more.
        return draws

    def log_likelihood(self, values: Any) -> Any:
        terms = self._terms(values)
        return sum(terms[name] for name in self._data)

    def deterministic(self, values: Any) -> Any:
        trace = self._trace(data=program.unpacked(values, self.shapes))
        return _flat(trace[name]["value"] for name in self.derived_shapes)

    def compiled(self, function: Callable[[Any], Any]) -> Callable[[Array], Array]:
        """A method of one vector, as a function of rows."""
        if function.__name__ not in self._compiled:
            self._compiled[function.__name__] = partial(_in_batches, jax.jit(jax.vmap(function)))
        return self._compiled[function.__name__]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": {}}

    def _terms(self, values: Any) -> dict[str, Any]:
        given = program.unpacked(values, self.shapes)
        return dict(compute_log_probs(handlers.seed(self._model, 0), (), {}, given)[0])

    def _log_prior(self, values: Any) -> Any:
        terms = self._terms(values)
        return sum(terms[name] for name in self.shapes)

    def _forward(self, x: Any) -> Any:
        """The values, and then ln of the Jacobian."""
        free, log_jacobians = program.unpacked(x, self._free_shapes), []

        def value(site: dict[str, Any]) -> Any:
            if site["type"] != "sample" or site["name"] not in free:
                return None
            transform, own = biject_to(site["fn"].support), free[site["name"]]
            log_jacobians.append(transform.log_abs_det_jacobian(own, transform(own)).sum())
            return transform(own)

        trace = self._trace(substitute_fn=value)
        return _flat([*(trace[name]["value"] for name in self.shapes), sum(log_jacobians)])

    def _backward(self, values: Any) -> Any:
        trace = self._trace(data=program.unpacked(values, self.shapes))
        sites = (trace[name] for name in self.shapes)
        return _flat(biject_to(site["fn"].support).inv(site["value"]) for site in sites)

    def _trace(self, **given: Any) -> Any:
        model = handlers.substitute(handlers.seed(self._model, 0), **given)
        return handlers.trace(model).get_trace()


def _proper_value(site: dict[str, Any]) -> Any:
    """A value to trace the model at, for a prior that is fit for an evidence."""
    if site["type"] != "sample" or site["is_observed"]:
        return None
    name, prior = site["name"], site["fn"]
    if prior.support.is_discrete:
        raise program.discrete(name)
    inner = prior
    while not isinstance(inner, distributions.MaskedDistribution) and hasattr(inner, "base_dist"):
        inner = inner.base_dist
    scale = 1 if site["scale"] is None else site["scale"]
    if isinstance(inner, distributions.MaskedDistribution) or np.any(scale != 1):
        raise ModelError(f"The prior of {name} is masked or scaled, so it is not normalised.")
    try:
        shape = jnp.shape(prior.sample(jax.random.key(0), site["kwargs"]["sample_shape"]))
    except NotImplementedError:
        raise program.improper(name) from None
    transform = biject_to(prior.support)
    return transform(jnp.zeros(transform.inverse_shape(shape)))


def _is_plain(prior: Any) -> bool:
    """Whether it is one of NumPyro's own for a number, or copies of one."""
    while isinstance(prior, distributions.Independent | distributions.ExpandedDistribution):
        prior = prior.base_dist
    return not prior.event_shape and type(prior).__module__.startswith("numpyro.")


def _flat(parts: Any) -> Any:
    return jnp.concatenate([jnp.ravel(part) for part in parts])


def _in_batches(function: Callable[[Any], Any], rows: Array) -> Array:
    size = next((each for each in _BATCHES if len(rows) <= 4 * each), _BATCHES[-1])
    padded = np.pad(
        np.asarray(rows, float), ((0, -len(rows) % size or size * (not len(rows))), (0, 0))
    )
    with jax.enable_x64(True):
        parts = [np.asarray(function(part)) for part in np.split(padded, len(padded) // size)]
    return np.concatenate(parts)[: len(rows)]
