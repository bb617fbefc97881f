"""Whether a sweep's points that are marked reliable are right, within their stated errors.

Each likelihood is a sum of normal densities, so its evidence under any normal prior is known
exactly. A run at N(0, 1) is reweighted to random priors, from a hundred times narrower to a
hundred times wider, half of them moved by up to eight standard deviations.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from runners import Distribution, Model, estimate_evidence
from runners.arrays import Array, Parameters, log_sum_exp
from runners.evidence.prior_change import PriorChange


@dataclass(frozen=True)
class Bumps:
    """A likelihood: each bump is (ln weight, centre, covariance)."""

    bumps: list[tuple[float, Array, Array]]

    @property
    def dimension(self) -> int:
        return len(self.bumps[0][1])

    def model(self, means: Array, scales: Array) -> Model:
        densities = [(w, stats.multivariate_normal(c, cov)) for w, c, cov in self.bumps]

        def log_likelihood(p: Parameters) -> Array:
            x = np.column_stack(list(p.values()))
            return log_sum_exp(np.array([w + np.ravel(d.logpdf(x)) for w, d in densities]), axis=0)

        pairs = enumerate(zip(means, scales, strict=True))
        return Model(
            {f"x{i}": Distribution(stats.norm, *pair) for i, pair in pairs}, log_likelihood
        )

    def log_z(self, means: Array, scales: Array) -> float:
        terms = [
            weight
            + stats.multivariate_normal(means, covariance + np.diag(scales**2)).logpdf(centre)
            for weight, centre, covariance in self.bumps
        ]
        return float(log_sum_exp(np.array(terms)))


def _bump(log_weight: float, centre: list[float], sd: float) -> tuple[float, Array, Array]:
    return log_weight, np.array(centre), sd**2 * np.eye(len(centre))


LIKELIHOODS = {
    "narrow": Bumps([_bump(0, [0.5], 0.03)]),
    "at the prior's edge": Bumps([_bump(0, [3], 0.5)]),
    "weak": Bumps([_bump(0, [1], 3)]),
    "six parameters": Bumps([_bump(0, [0.5, -1, 0, 1.5, 0.2, -0.4], 0.3)]),
    "ridge": Bumps([(0, np.array([0.5, 0.5]), 25 * np.array([[1, -0.999], [-0.999, 1]]))]),
    "low plateau": Bumps([_bump(0, [0], 0.2), _bump(2, [0], 300)]),
    "second mode at 7": Bumps([_bump(0, [0.5], 0.3), _bump(3, [7], 0.3)]),
    "second mode at 30": Bumps([_bump(0, [0.5, 0], 0.3), _bump(3, [30, 0], 0.3)]),
    "second mode, diagonal": Bumps([_bump(0, [0.5, 0], 0.3), _bump(3, [8, -8], 0.3)]),
}


def trials(
    likelihood: Bumps, seed: int, priors: int, preset: str = "default"
) -> Iterator[dict[str, float]]:
    ones, rng = np.ones(likelihood.dimension), np.random.default_rng(seed)
    stored = likelihood.model(0 * ones, ones)
    result = estimate_evidence(stored, seed=seed, preset=preset)
    change = PriorChange(result.chain.pool, stored)
    for _ in range(priors):
        changed = np.arange(len(ones)) <= rng.integers(len(ones))
        means = changed * rng.uniform(-8, 8) * rng.integers(2)
        scales = np.where(changed, 10 ** rng.uniform(-2, 2), 1)
        found = change.evidence(likelihood.model(means, scales))
        miss = found.log_z - likelihood.log_z(means, scales)
        yield {"reliable": found.reliable, "miss": abs(miss), "errors": abs(miss) / found.error}


def summarise(found: pd.DataFrame) -> dict[str, float]:
    reliable, flagged = found[found["reliable"]], found[~found["reliable"]]
    return {
        "priors": len(found),
        "reliable": len(reliable),
        "within 2 errors": (reliable["errors"] < 2).mean(),
        "within 4 errors": (reliable["errors"] < 4).mean(),
        "worst miss": reliable["miss"].max(),
        "flagged, off by > 0.1": (flagged["miss"] > 0.1).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--priors", type=int, default=100, help="for each seed")
    parser.add_argument("--preset", choices=["default", "frugal"], default="default")
    options = parser.parse_args()
    found = {
        name: pd.DataFrame(
            row
            for seed in range(options.seeds)
            for row in trials(bumps, seed, options.priors, options.preset)
        )
        for name, bumps in LIKELIHOODS.items()
    }
    found["all"] = pd.concat(found.values())
    table = pd.DataFrame([summarise(rows) for rows in found.values()], index=list(found))
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
