"""Problems whose evidence is known by other means."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import stats
from scipy.integrate import quad

from benchmarks.parts import log_normal, read_table
from runners import Distribution, Model
from runners.arrays import Array, Parameters, log_sum_exp
from runners.problems import quasar as quasar_problem
from tracker.papers.quasar import PROBLEM as QUASAR

# ln Z under null, monopole and dipole, to 0.003, by importance sampling and quadrature.
# These are not the published values.
QUASAR_TABLE = {
    "AAA": (-607.833, -608.156, -609.259),
    "A0A0A0": (-615.930, -615.746, -610.160),
    "BBB": (-618.853, -619.282, -620.489),
    "B0B0B0": (-629.108, -630.183, -622.696),
    "CCC": (-607.748, -608.042, -608.687),
    "C0C0C0": (-615.032, -613.609, -610.801),
    "DDD": (-626.174, -626.580, -617.321),
    "D0D0D0": (-628.367, -629.034, -617.341),
    "CAD": (-615.102, -615.780, -614.483),
    "CAA": (-607.821, -608.147, -609.254),
}


@dataclass(frozen=True)
class Known:
    """`error` is that of the known value; `file` names the public data that the model reads."""

    build: Callable[[], Model]
    log_z: float
    error: float = 0.0003  # Rounding to three decimals
    file: str | None = None


def _vector(parameters: Parameters) -> Array:
    return np.column_stack(list(parameters.values()))


def _alike(dimension: int, prior: Distribution) -> dict[str, Distribution]:
    return {f"x{index}": prior for index in range(dimension)}


def eggbox() -> Model:
    priors = _alike(2, Distribution(stats.uniform, 0, 10 * np.pi))
    return Model(priors, lambda p: (2 + np.cos(p["x0"] / 2) * np.cos(p["x1"] / 2)) ** 5)


def shells(dimension: int) -> Model:
    def log_likelihood(p: Parameters) -> Array:
        x = _vector(p)
        across = (x[:, 1:] ** 2).sum(axis=1)
        left, right = (np.sqrt((x[:, 0] - centre) ** 2 + across) for centre in (-3.5, 3.5))
        return np.logaddexp(log_normal(left, 2, 0.1), log_normal(right, 2, 0.1))

    return Model(_alike(dimension, Distribution(stats.uniform, -6, 12)), log_likelihood)


def banana() -> Model:
    return Model(
        _alike(2, Distribution(stats.uniform, -0.5, 2)),
        lambda p: -((10 * (0.45 - p["x0"])) ** 2) / 4 - (20 * (p["x1"] / 2 - p["x0"] ** 4)) ** 2,
    )


def pine(column: str) -> Model:
    table = read_table("radiata_pine.csv")
    y, x = table["strength"].to_numpy(), (table[column] - table[column].mean()).to_numpy()

    def log_likelihood(p: Parameters) -> Array:
        mean = p["alpha"][:, None] + p["beta"][:, None] * x
        return log_normal(y, mean, p["tau"][:, None] ** -0.5).sum(axis=1)

    priors = {
        "tau": stats.gamma(3, scale=1 / 180_000),
        "alpha": lambda p: Distribution(stats.norm, 3000, (0.06 * p["tau"]) ** -0.5),
        "beta": lambda p: Distribution(stats.norm, 185, (6 * p["tau"]) ** -0.5),
    }
    return Model(priors, log_likelihood, observed=y)


def galaxies() -> Model:
    y = read_table("galaxies.csv")["velocity_km_s"].to_numpy() / 1000

    def log_likelihood(p: Parameters) -> Array:
        means = np.array([p["x0"], p["x1"], p["x2"]])
        weights = np.array([p["u"], (1 - p["u"]) * p["v"], (1 - p["u"]) * (1 - p["v"])])
        terms = log_normal(y, means[..., None], np.sqrt(p["variance"])[:, None])
        return log_sum_exp(terms + np.log(weights)[..., None], axis=0).sum(axis=1)

    # Breaking a stick at u and v gives Dirichlet(1, 1, 1) weights.
    rest = {"variance": stats.invgamma(3, scale=20), "u": stats.beta(1, 2), "v": stats.uniform()}
    return Model(_alike(3, Distribution(stats.norm, 20, 10)) | rest, log_likelihood, observed=y)


def pima(*extra: str) -> Model:
    table = read_table("pima.csv")
    covariates = table[["npreg", "glu", "bmi", "ped", *extra]]
    standard = (covariates - covariates.mean()) / covariates.std()
    y = table["diabetes"].to_numpy()
    signed = np.column_stack([np.ones(len(y)), standard]).T * (1 - 2 * y)

    def log_likelihood(p: Parameters) -> Array:
        x = _vector(p) @ signed
        return -(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))).sum(axis=1)

    return Model(_alike(len(signed), Distribution(stats.norm, 0, 10)), log_likelihood, observed=y)


def correlated(dimension: int) -> Known:
    """Widths from 0.05 to 0.5 and neighbours correlated by 0.9, under N(0, 1) priors."""
    index = np.arange(dimension)
    widths, mean = np.geomspace(0.05, 0.5, dimension), np.cos(index)
    covariance = 0.9 ** np.abs(index - index[:, None]) * np.outer(widths, widths)
    density = stats.multivariate_normal(mean, covariance)
    model = Model(
        _alike(dimension, Distribution(stats.norm)),
        lambda p: np.atleast_1d(density.logpdf(_vector(p))),
    )
    log_z = stats.multivariate_normal(mean, covariance + np.eye(dimension)).logpdf(0 * mean)
    return Known(lambda: model, log_z, 0)


def funnel(dimension: int) -> Known:
    """Neal's funnel as the likelihood, N(v; 0, 3²) Π N(x; 0, eᵛ), under N(0, 10²) priors."""

    def log_likelihood(p: Parameters) -> Array:
        x = _vector(p)
        return log_normal(x[:, 0], 0, 3) + log_normal(x[:, 1:], 0, np.exp(x[:, :1] / 2)).sum(axis=1)

    def marginal(v: float) -> float:
        each = stats.norm.pdf(0, 0, np.sqrt(100 + np.exp(v)))
        return stats.norm.pdf(v, 0, 3) * stats.norm.pdf(v, 0, 10) * each ** (dimension - 1)

    model = Model(_alike(dimension, Distribution(stats.norm, 0, 10)), log_likelihood)
    return Known(lambda: model, np.log(quad(marginal, -30, 30, epsabs=0)[0]), 0)


def two_peaks(dimension: int, *peaks: tuple[float, Array | float, float]) -> Known:
    """A mixture of round normals, each (weight, centre, width), under N(0, 1) priors."""

    def log_mixture(x: Array, blur: float) -> Array:
        terms = [np.log(w) + log_normal(x, c, np.hypot(s, blur)).sum(axis=1) for w, c, s in peaks]
        return np.logaddexp(*terms)

    model = Model(_alike(dimension, Distribution(stats.norm)), lambda p: log_mixture(_vector(p), 0))
    return Known(lambda: model, float(log_mixture(np.zeros((1, dimension)), 1)[0]), 0)


def hierarchy(groups: int, noise: float) -> Known:
    """Simulated group means, each measured far better than the groups differ: a thin sheet."""
    y = np.random.default_rng(1).normal(3, 2, groups)

    def marginal(tau: float) -> float:
        covariance = 25 + (tau**2 + noise**2) * np.eye(groups)
        return stats.multivariate_normal(0 * y, covariance).pdf(y) * stats.halfcauchy.pdf(tau, 0, 5)

    means = {f"x{i}": lambda p: Distribution(stats.norm, p["mu"], p["tau"]) for i in range(groups)}
    priors = {"mu": stats.norm(0, 5), "tau": stats.halfcauchy(0, 5), **means}
    model = Model(priors, lambda p: log_normal(y, _vector(p)[:, 2:], noise).sum(axis=1))
    return Known(lambda: model, np.log(quad(marginal, 0, 100, epsabs=0, points=[1, 2, 4])[0]), 0)


def cauchy(dimension: int) -> Known:
    """A likelihood with Cauchy tails along every axis, under U(−100, 100) priors."""
    density = stats.cauchy(5, 0.5)
    priors = _alike(dimension, Distribution(stats.uniform, -100, 200))
    model = Model(priors, lambda p: density.logpdf(_vector(p)).sum(axis=1))
    return Known(lambda: model, dimension * np.log((density.cdf(100) - density.cdf(-100)) / 200), 0)


def quasar(error_model: str, hypothesis: str = "dipole") -> Known:
    def build() -> Model:
        return quasar_problem.build(QUASAR.datasets["king2012"]({}), hypothesis, error_model, {})

    log_z = QUASAR_TABLE[error_model][("null", "monopole", "dipole").index(hypothesis)]
    return Known(build, log_z, 0.003 if error_model == "CCC" else 0.002, "full-parse.tsv")


def with_signed_shifts(known: Known) -> Known:
    """The built-in form D folds γ. Unfolding it leaves Z alone, and doubles each group's modes."""

    def build() -> Model:
        model = known.build()
        signed = {name: stats.norm(0, 0.5) for name in model.prior.names if "shift" in name}
        return replace(model, priors={**model.priors, **signed})

    return replace(known, build=build)


PROBLEMS = {
    "eggbox": Known(eggbox, 235.856),
    "shells-2": Known(partial(shells, 2), -1.746),
    "shells-5": Known(partial(shells, 5), -5.674),
    "shells-10": Known(partial(shells, 10), -14.590),
    "shells-20": Known(partial(shells, 20), -36.087),
    "banana": Known(banana, -4.154),
    "pine-density": Known(partial(pine, "density"), -310.128, file="radiata_pine.csv"),
    "pine-adjusted": Known(partial(pine, "adjusted_density"), -301.705, file="radiata_pine.csv"),
    "galaxies": Known(galaxies, -226.54, 0.02, "galaxies.csv"),
    "pima": Known(pima, -257.233, file="pima.csv"),
    "pima-age": Known(partial(pima, "age"), -259.858, file="pima.csv"),
    "gaussian-30": correlated(30),
    "funnel-10": funnel(10),
    "two-modes-6": two_peaks(6, (0.8, -0.8, 0.3), (0.2, 0.8, 0.05)),
    **{f"quasar-{forms}": quasar(forms) for forms in ("AAA", "CCC", "DDD", "CAD")},
}


def twins(dimension: int, width: float) -> Known:
    """Two modes of like evidence, 8 widths apart, and the second `width` times as wide.

    No flip or swap of parameters leads from one to the other.
    """
    centre, heading = np.random.default_rng(dimension).standard_normal((2, dimension))
    other = centre / 2 + 0.8 * heading / np.linalg.norm(heading)
    return two_peaks(dimension, (0.5, centre / 2, 0.1), (0.5, other, 0.1 * width))


TWINS = {f"twins-{d}-{width:g}": twins(d, width) for width in (1, 0.4) for d in (2, 4, 8)}

# Where the limits lie. A spike holds as much evidence as its slab, at its centre or to one side.
HARD = {
    "spike-centred-10": two_peaks(10, (0.5, 0, 0.3), (0.5, 0, 0.003)),
    "spike-aside-2": two_peaks(2, (0.5, 0, 0.3), (0.5, 0.3, 0.003)),
    "spike-aside-5-wide": two_peaks(5, (0.5, 0, 0.3), (0.5, 0.3, 0.03)),
    "spike-aside-5": two_peaks(5, (0.5, 0, 0.3), (0.5, 0.3, 0.003)),
    "two-modes-10": two_peaks(10, (0.8, -0.8, 0.3), (0.2, 0.8, 0.05)),
    "hierarchy-12": hierarchy(10, noise=0.1),
    "cauchy-10": cauchy(10),
    "quasar-DDD-8-modes": with_signed_shifts(quasar("DDD")),
}
