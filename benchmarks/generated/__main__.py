"""Is a trusted value right? One run at a preset's defaults on each of many generated problems."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.generated import FAMILIES, MULTIMODAL, family_of, problem
from benchmarks.markdown import print_table
from benchmarks.trials import compared, no_result, trial, trusted_and_wrong


def run(seed: int, preset: str = "default") -> dict[str, Any]:
    known = problem(seed)
    try:
        row = trial(known, seed, preset=preset)
    except Exception as error:  # One crash should not cost hours of other runs.
        row = compared(no_result(f"CRASH {type(error).__name__}: {error}"), known)
    return {"seed": seed, "family": known.family, "description": known.description} | row


def summary(name: str, runs: pd.DataFrame) -> dict[str, object]:
    trusted = runs[runs["trusted"]]
    return {
        "family": name,
        "tried": len(runs),
        "trusted": len(trusted),
        "refused": (runs["refusal"] != "").sum(),
        "trusted and wrong": trusted_and_wrong(runs).sum(),
        "trusted within 2 errors": f"{(trusted['errors_off'] <= 2).mean():.1%}",
        "median calls": f"{runs['calls'].median():,.0f}",
        "mean CPU s": f"{runs['seconds'].mean():.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generated", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=110, help="how many problems")
    parser.add_argument("--preset", choices=["default", "frugal"], default="default")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--family", choices=FAMILIES, help="pass over the seeds of other families")
    parser.add_argument("--out", type=Path, help="a CSV file, to which each run is appended")
    options = parser.parse_args()
    if options.first < 0 or options.count < 1:
        parser.error("--first must be at least 0, and --count at least 1")
    ahead = range(options.first, options.first + options.count * len(FAMILIES))
    seeds = [seed for seed in ahead if options.family in (None, family_of(seed))][: options.count]

    rows, parallel = [], Parallel(options.jobs, return_as="generator_unordered", batch_size=1)
    for row in parallel(delayed(run)(seed, options.preset) for seed in seeds):
        rows.append(row)
        if options.out:
            with options.out.open("a", encoding="utf-8", newline="") as file:
                pd.DataFrame([row]).to_csv(file, header=file.tell() == 0, index=False)
    runs = pd.DataFrame(rows).sort_values("seed")
    several = runs["family"].isin(MULTIMODAL)
    groups = [*runs.groupby("family"), ("unimodal", runs[~several]), ("multimodal", runs[several])]
    print_table([summary(name, some) for name, some in [*groups, ("all", runs)] if len(some)])
    for row in runs[trusted_and_wrong(runs) | ~runs["trusted"]].to_dict("records"):
        why = row["refusal"] or row["failed"] or "TRUSTED AND WRONG"
        miss = f"{row['miss']:+.3f} ± {row['error']:.3f}"
        print(f"{row['seed']} {row['family']} ({row['description']}): {miss}, {why}")


if __name__ == "__main__":
    main()
