"""A PyMC model."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.distributions.transforms import Interval
from pymc.logprob.transforms import CircularTransform as Circular
from pymc.model.transform.conditioning import change_value_transforms, remove_value_transforms
from pytensor.graph.replace import graph_replace

from runners.adapters import program
from runners.arrays import Array, Parameters
from runners.given import posterior_columns
from runners.model import Model
from runners.priors.unconstrained import CHAINS, PRIOR_DRAWS, STEPS, Unconstrained


def adapt(model: pm.Model) -> Model:
    """A copy of the model, with its data as they now stand."""
    observed = [model.rvs_to_values[rv].eval(mode=_QUICK) for rv in model.observed_RVs]
    program.require_plain_terms([each.name for each in model.potentials], observed, "Potential")
    if model.discrete_value_vars:
        raise program.discrete(model.discrete_value_vars[0].name)
    # PyMC wraps the whole line round the circle, which would repeat the density without end.
    angles = [rv for rv in model.free_RVs if isinstance(model.rvs_to_transforms[rv], Circular)]
    prior = _Prior(change_value_transforms(model, dict.fromkeys(angles, Interval(-np.pi, np.pi))))
    return program.program_model(
        prior,
        prior.shapes,
        lambda values: prior.log_likelihood(values)[:, 0],
        lambda values: prior.deterministic(values),
        prior.derived_shapes,
        observed,
    )


class _Prior(Unconstrained):
    """Each function is compiled when it is first needed."""

    def __init__(self, model: pm.Model) -> None:
        self._model, self._plain = model, remove_value_transforms(model)
        self.doubtful = [
            rv.name
            for rv in model.free_RVs
            if rv.owner.op.ndim_supp or type(rv.owner.op).__name__.startswith("CustomDist")
        ]
        self._drawn = _prior_draws(model)
        self.shapes = {name: values.shape[1:] for name, values in self._drawn.items()}
        shapes = model.eval_rv_shapes()
        self._free_shapes = {
            rv.name: tuple(shapes[model.rvs_to_values[rv].name]) for rv in model.free_RVs
        }
        point = {name: values[0] for name, values in self._drawn.items()}
        derived = self._plain.replace_rvs_by_values(self._plain.deterministics)
        inputs, options = self._plain.value_vars, {"on_unused_input": "ignore", "mode": _QUICK}
        found = pytensor.function(inputs, derived, **options)(*(point[v.name] for v in inputs))
        pairs = zip(self._plain.deterministics, found, strict=True)
        self.derived_shapes = {each.name: value.shape for each, value in pairs}
        super().__init__(
            program.variables_in(self._free_shapes), len(program.names_in(self.shapes))
        )

    def constrain(self, x: Array) -> Array:
        return self._forward(x)

    def unconstrain(self, values: Array) -> Array:
        return self._backward(values)

    def log_density(self, values: Array) -> Array:
        return self._log_prior(values)[:, 0]

    def log_density_of_coordinates(self, x: Array) -> Array:
        return self._log_prior_of_coordinates(x)[:, 0]

    def sample(self) -> Array:
        return np.hstack([values.reshape(PRIOR_DRAWS, -1) for values in self._drawn.values()])

    def alone(self, name: str) -> "_Prior":
        others = program.unpacked(self.typical, self.shapes)
        del others[name]
        return _Prior(pm.do(self._model, others)) if others else self

    def nuts(self, seed: int) -> Parameters:
        found = pm.sample(
            STEPS,
            chains=CHAINS,
            cores=1,
            random_seed=seed,
            target_accept=0.9,
            quiet=True,
            compute_convergence_checks=False,
            model=self._model,
        )
        return posterior_columns(found.posterior)

    @cached_property
    def log_likelihood(self) -> Callable[[Array], Array]:
        return _of_rows(self._plain, self.shapes, [self._plain.datalogp])

    @cached_property
    def deterministic(self) -> Callable[[Array], Array]:
        plain = self._plain
        return _of_rows(plain, self.shapes, plain.replace_rvs_by_values(plain.deterministics))

    @cached_property
    def _log_prior(self) -> Callable[[Array], Array]:
        return _of_rows(self._plain, self.shapes, [self._plain.varlogp])

    @cached_property
    def _log_prior_of_coordinates(self) -> Callable[[Array], Array]:
        return _of_rows(self._model, self._free_shapes, [self._model.varlogp])

    @cached_property
    def _forward(self) -> Callable[[Array], Array]:
        model = self._model
        return _of_rows(model, self._free_shapes, model.replace_rvs_by_values(model.free_RVs))

    @cached_property
    def _backward(self) -> Callable[[Array], Array]:
        plain, parts = self._plain, []
        for name in self.shapes:
            transform, rv = self._model.rvs_to_transforms[self._model[name]], plain[name]
            parts.append(transform.forward(rv, *rv.owner.inputs) if transform else rv)
        return _of_rows(plain, self.shapes, plain.replace_rvs_by_values(parts))


_QUICK = "FAST_COMPILE"  # For what is evaluated only a few times


def _prior_draws(model: pm.Model) -> dict[str, Array]:
    """The first variable that fails is the one at fault, as they are in order of dependence."""
    try:
        drawn = pm.draw(model.free_RVs, PRIOR_DRAWS, random_seed=0, mode=_QUICK)
    except NotImplementedError:
        for rv in model.free_RVs:
            try:
                pm.draw(rv, mode=_QUICK)
            except NotImplementedError:
                raise program.improper(rv.name) from None
        raise
    return {rv.name: values for rv, values in zip(model.free_RVs, drawn, strict=True)}


def _of_rows(
    model: pm.Model, shapes: program.Shapes, outputs: Sequence[Any]
) -> Callable[[Array], Array]:
    """From rows of the model's value variables to rows of the outputs."""
    vector = pt.dvector()
    given = {
        (value := model.rvs_to_values[model[name]]): value.type.filter_variable(
            part.astype(value.dtype)
        )
        for name, part in program.unpacked(vector, shapes).items()
    }
    flat = pt.concatenate([each.ravel().astype("float64") for each in outputs])
    function = pm.compile(
        [vector], graph_replace(flat, given, strict=False), on_unused_input="ignore"
    )
    function.trust_input = True
    return lambda rows: np.array([function(row) for row in np.array(rows, float, order="C")])
