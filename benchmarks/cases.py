"""Small models, each standing for a way in which a sampler can go wrong. All data are simulated.

Each model's docstring says where its known value comes from.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special, stats
from scipy.integrate import solve_ivp

from benchmarks.known import Known
from benchmarks.parts import log_normal, numbered, stacked, uniform
from runners import Distribution, Model, Periodic
from runners.arrays import Array, Parameters


def _ideal_sample(size: int, mean: float, sd: float) -> Array:
    """Normal quantiles, stretched to have just this mean and deviation."""
    quantiles = special.ndtri(np.arange(0.5, size) / size)
    return mean + sd * quantiles / quantiles.std()


def _noise(seed: int, size: int) -> Array:
    return np.random.default_rng(seed).standard_normal(size)


def measurement(prior: Any, value: float, sd: float) -> Model:
    """One datum. Z is the prior's density where that is wide, and is by quadrature elsewhere."""
    return Model({"x": prior}, lambda p: log_normal(value, p["x"], sd))


def free_scatter(size: int, mean: float, sd: float, prior_sd: float) -> Model:
    """The mean lies far out in its prior. It integrates exactly, and σ by quadrature."""
    y = _ideal_sample(size, mean, sd)
    return Model(
        {"mu": stats.norm(0, prior_sd), "sigma": stats.halfcauchy(0, 5)},
        lambda p: log_normal(y, p["mu"][:, None], p["sigma"][:, None]).sum(axis=1),
        observed=y,
    )


def student_conflict() -> Model:
    """Heavy tails let either the prior or the data be wrong. By quadrature."""
    y = _ideal_sample(5, 12, 0.05)
    errors = stats.t(3, scale=0.05)
    return Model(
        {"mu": stats.norm()}, lambda p: errors.logpdf(y - p["mu"][:, None]).sum(axis=1), observed=y
    )


def two_sinusoids() -> Model:
    """Interchangeable components. The value is of runs that found both orderings."""
    rng = np.random.default_rng(0)
    t = np.sort(rng.uniform(-300, 300, 40))
    angle = 2 * np.pi * t
    y = 3 * np.sin(angle / 42) + 2 * np.sin(angle / 12.1) + rng.normal(0, 0.5, len(t))

    def log_likelihood(p: Parameters) -> Array:
        residual = y
        for k in (1, 2):
            period, amplitude, phase = (p[f"{name}{k}"][:, None] for name in "PKf")
            residual = residual - amplitude * np.sin(angle / period + phase)
        return -0.5 * np.vecdot(residual, residual) / 0.5**2

    each = {"P": stats.loguniform(1.25, 1e4), "K": uniform(0, 10), "f": Periodic()}
    return Model({f"{name}{k}": each[name] for k in (1, 2) for name in each}, log_likelihood)


def masked_logarithm() -> Model:
    """A negative rate gives a masked ln L. By quadrature, with zero likelihood there."""
    counts = np.array([3, 5, 4, 6, 2])

    def log_likelihood(p: Parameters) -> Array:
        kernel = counts.sum() * np.ma.log(p["rate"]) - len(counts) * p["rate"]
        return kernel - special.gammaln(counts + 1).sum()

    return Model({"rate": stats.norm(4, 3)}, log_likelihood)


def conditional_prior_alters_argument() -> Model:
    """b integrates exactly, and τ by quadrature."""

    def doubling_in_place(p: Parameters) -> Distribution:
        return Distribution(stats.norm, 0, np.multiply(p["tau"], 2, out=p["tau"]))

    return Model(
        {"tau": uniform(0, 1), "b": doubling_in_place},
        lambda p: log_normal(0.5, p["tau"], 0.05) + log_normal(1.0, p["b"], 0.1),
    )


def constraint_alters_argument() -> Model:
    """The likelihood is a density inside the half of the square that is kept, so Z = 2."""
    return Model(
        {"a": uniform(0, 1), "b": uniform(0, 1)},
        lambda p: log_normal(0.2, p["a"], 0.02) + log_normal(0.3, p["b"], 0.02),
        constraint=lambda p: np.add(p["a"], p["b"], out=p["a"]) < 1,
    )


def reused_output() -> Model:
    """Each call overwrites the last one's result. A linear model, so Z is a normal density."""
    x = np.linspace(-1, 1, 20)
    y, buffer = 0.3 + 0.5 * x + _noise(2, len(x)), np.empty(100_000)

    def log_likelihood(p: Parameters) -> Array:
        line = p["a"][:, None] + np.outer(p["b"], x)
        return np.sum(log_normal(y, line, 1.0), axis=1, out=buffer[: len(line)])

    return Model({"a": stats.norm(), "b": stats.norm()}, log_likelihood, observed=y)


def vague_hierarchy() -> Model:
    """Half the precision's prior underflows. The groups integrate exactly, and it by quadrature."""
    y = _ideal_sample(8, 0, 3.0)
    groups = numbered("t", 8, lambda p: Distribution(stats.norm, 0, p["precision"] ** -0.5))
    return Model(
        {"precision": stats.gamma(0.001, scale=1000), **groups},
        lambda p: log_normal(y, stacked(p, "t", 8), 1.0).sum(axis=1),
        observed=y,
    )


def solved_decay() -> Model:
    """The solver's steps depend on the whole batch. By quadrature of the exact exponential."""
    t = np.linspace(0.2, 4, 12)
    y = np.exp(-0.8 * t) + 0.03 * _noise(3, len(t))

    def log_likelihood(p: Parameters) -> Array:
        solution = solve_ivp(lambda _, u: -p["k"] * u, (0, 4), np.ones_like(p["k"]), t_eval=t)
        return log_normal(y, solution.y, 0.03).sum(axis=1)

    return Model({"k": uniform(0, 3)}, log_likelihood, observed=y)


def cubic_in_years() -> Model:
    """Nearly collinear terms. Z is the normal integral over the volume of the flat priors."""
    elapsed = np.arange(30.0)
    y = 350 + elapsed + 0.01 * elapsed**2 + _noise(3, len(elapsed))

    def log_likelihood(p: Parameters) -> Array:
        curve = sum(np.outer(p[f"c{power}"], (1990 + elapsed) ** power) for power in range(4))
        return log_normal(y, curve, 1.0).sum(axis=1)

    priors = {f"c{power}": uniform(-end, end) for power, end in enumerate([1e9, 1e6, 1e3, 1])}
    return Model(priors, log_likelihood, observed=y)


def von_mises_prior() -> Model:
    """SciPy finds this prior's quantiles by slow root finding. By quadrature."""
    return Model(
        {"phi": stats.vonmises(2.0, loc=3.0)}, lambda p: stats.vonmises.logpdf(p["phi"], 50, 0.1)
    )


def phase_change() -> Model:
    """A narrow normal of mass 100 beside the summit of a broad one of mass 1, so Z = 101."""

    def log_likelihood(p: Parameters) -> Array:
        x = stacked(p, "x", 20)
        broad, narrow = log_normal(x, 0, 0.1).sum(axis=1), log_normal(x, 0.031, 0.01).sum(axis=1)
        return np.logaddexp(broad, narrow + np.log(100))

    return Model(numbered("x", 20, uniform(-0.5, 0.5)), log_likelihood)


def _exact(build: Callable[[], Model], log_z: float) -> Known:
    return Known(build, log_z, 1e-5)


CASES: dict[str, Known] = {
    "free_scatter_heights": _exact(partial(free_scatter, 50, 170, 4, 10.0), -289.673257),
    "free_scatter_conflict_15": _exact(partial(free_scatter, 30, 15, 0.1, 1.0), -95.368405),
    "student_conflict": _exact(student_conflict, -68.172441),
    "two_sinusoids": Known(two_sinusoids, -52.926, 0.003),
    "conflict_truncnorm_9": _exact(
        partial(measurement, stats.truncnorm(0, np.inf), 9, 0.1), -40.329776
    ),
    "conflict_halfcauchy": _exact(partial(measurement, stats.halfcauchy(), 1e9, 1e6), -41.898111),
    "uniform_1e15": _exact(partial(measurement, uniform(-1e15, 1e15), 3.7, 0.1), -35.231924),
    "flux_in_cgs": _exact(partial(measurement, uniform(-1, 1), 3e-17, 1e-17), -0.693147),
    "normal_prior_1e30": _exact(partial(measurement, stats.norm(0, 1e30), 3.7, 0.1), -69.996491),
    "masked_logarithm": _exact(masked_logarithm, -10.555907),
    "conditional_prior_alters_argument": _exact(conditional_prior_alters_argument, -1.429162),
    "constraint_alters_argument": _exact(constraint_alters_argument, 0.693147),
    "reused_output_20": _exact(reused_output, -28.813225),
    "hierarchy_gamma_001": _exact(vague_hierarchy, -26.688206),
    "ode_default_tolerance": _exact(solved_decay, 14.053687),
    "cubic_in_years": _exact(cubic_in_years, -105.535278),
    "von_mises_prior": _exact(von_mises_prior, -4.581520),
    "phase_change_20_offset": _exact(phase_change, 4.615121),
}
