"""Evidence from draws: from NUTS, with few calls, and from draws that are wrong."""

import argparse
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.field import FIELD
from benchmarks.frugal import CASES
from benchmarks.generated import problem
from benchmarks.hierarchy import HIERARCHY
from benchmarks.known import Known
from benchmarks.markdown import print_table
from benchmarks.trials import compared, no_result, row_of, trusted_and_wrong
from runners import ModelError, estimate_evidence
from runners.arrays import Array, normalised, resample, select
from runners.samples import Samples

NUTS = {name: FIELD[name] for name in ("turtles", "seeds", "brownian", "sonar")}
NUTS["hierarchy-200"] = HIERARCHY
FEW = ("pine", "Pima", "joint w0wa")
FAULTS = ("none", "burn-in", "another prior", "other data", "half missing")


def bridged(known: Known, draws: Any, seed: int) -> dict[str, Any]:
    start = time.process_time()
    try:
        result = estimate_evidence(known.build(), draws=draws, seed=seed, allow_untrusted=True)
    except ModelError as error:
        return compared(no_result(str(error)), known)
    assert result.search
    row = row_of(result, time.process_time() - start) | {"search": result.search.calls}
    return compared(row | {"doubted": next(iter(result.estimates)) != "bridge"}, known)


def from_nuts(names: list[str], seeds: range) -> Iterator[Any]:
    from benchmarks.programs import nuts_chains

    def run(name: str, draws: Any, seed: int) -> dict[str, Any]:
        return bridged(NUTS[name], draws, seed) | {"case": name}

    for name in names:
        for draws, seed in zip(nuts_chains(name, seeds[0], len(seeds)), seeds, strict=True):
            yield delayed(run)(name, draws, seed)


def from_tempering(name: str, seed: int) -> dict[str, Any]:
    draws = estimate_evidence(CASES[name].build(), seed=seed).chain.posterior
    return bridged(CASES[name], draws, seed + 1) | {"case": name}


def from_faulty(seed: int) -> dict[str, Any]:
    known, fault = problem(seed), FAULTS[seed % len(FAULTS)]
    pool = estimate_evidence(known.build(), allow_untrusted=True, precision=0.05).chain.pool
    draws = spoilt(pool, fault, np.random.default_rng(seed))
    return bridged(known, draws, seed) | {"case": fault, "seed": seed}


def spoilt(pool: Samples, fault: str, rng: np.random.Generator) -> dict[str, Array]:
    """4,000 draws. Other data are mimicked by a likelihood with 0.7 of the information."""

    def drawn(log_factor: Array | float, size: int = 4000) -> Array:
        return resample(normalised(pool.log_weight + log_factor), size, rng)

    values = pool.parameters[rng.choice(list(pool.parameters))]
    rank = np.searchsorted(np.sort(values[drawn(0)]), values) / 4000
    finite = np.where(np.isfinite(pool.log_likelihood), pool.log_likelihood, 0)
    if fault == "burn-in":
        hot = [drawn((beta - 1) * finite, 40) for beta in np.geomspace(1e-3, 1, 20)]
        return select(pool.parameters, np.concatenate([*hot, drawn(0, 3200)]))
    factors = {
        "another prior": 2 * rank,
        "other data": -0.3 * finite,
        "half missing": np.where(rank <= 0.5, 0, -100),
    }
    return select(pool.parameters, drawn(factors.get(fault, 0)))


def summary(name: str, runs: pd.DataFrame) -> dict[str, object]:
    trusted = runs[runs["trusted"]]
    return {
        "case": name,
        "trusted": f"{len(trusted)}/{len(runs)}",
        "trusted and wrong": trusted_and_wrong(runs).sum(),
        "within 2 errors": (trusted["errors_off"] <= 2).sum(),
        "draws doubted": int(runs["doubted"].sum()),
        "mean miss": f"{trusted['miss'].mean():+.3f}",
        "rms miss": f"{np.sqrt((trusted['miss'] ** 2).mean()):.3f}",
        "largest miss": f"{trusted['miss'].abs().max():.3f}",
        "stated error": f"{np.sqrt((trusted['error'] ** 2).mean()):.3f}",
        "search calls": f"{runs['search'].median():,.0f}",
        "other calls": f"{(runs['calls'] - runs['search']).median():,.0f}",
        "CPU s": f"{runs['seconds'].mean():.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bridge", description=__doc__)
    parser.add_argument("part", choices=["nuts", "few", "faulty"])
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--problems", nargs="+", choices=NUTS, default=list(NUTS), help="for nuts")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    tasks = {
        "nuts": from_nuts(options.problems, seeds),
        "few": [delayed(from_tempering)(name, seed) for name in FEW for seed in seeds],
        "faulty": [delayed(from_faulty)(seed) for seed in seeds],
    }
    rows = []
    for row in Parallel(options.jobs, return_as="generator", batch_size=1)(tasks[options.part]):
        print(row, file=sys.stderr, flush=True)
        rows.append(row)
    runs = pd.DataFrame(rows)
    print_table([summary(str(name), some) for name, some in runs.groupby("case", sort=False)])
    print(runs[~runs["trusted"] | (runs["errors_off"] > 3)].to_string())


if __name__ == "__main__":
    main()
