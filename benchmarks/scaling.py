"""Time and peak memory of dipole/AAA against the number of simulated absorbers."""

import argparse
import multiprocessing
import resource
import time

from benchmarks.markdown import print_table
from runners import estimate_evidence
from runners.problems.quasar import build, simulate_catalogue


def measure(rows: int, seeds: int) -> tuple[float, float, float]:
    """Mean CPU seconds and calls, and the process's peak memory in MB (as Linux counts it)."""
    model = build(simulate_catalogue(rows, error_model="AAA"), "dipole", "AAA", {})
    start = time.process_time()
    calls = sum(estimate_evidence(model, seed=s).likelihood_calls for s in range(1, seeds + 1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (time.process_time() - start) / seeds, calls / seeds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[293, 2930, 100_000])
    sizes = parser.parse_args().rows
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        found = [pool.apply(measure, (rows, 5 if rows < 10_000 else 1)) for rows in sizes]
    print_table(
        [
            {
                "absorbers": f"{rows:,}",
                "CPU s": f"{seconds:.1f}",
                "time / first": f"{seconds / found[0][0]:.1f}",
                "calls": f"{calls:,.0f}",
                "peak MB": f"{peak:.0f}",
            }
            for rows, (seconds, calls, peak) in zip(sizes, found, strict=True)
        ]
    )


if __name__ == "__main__":
    main()
