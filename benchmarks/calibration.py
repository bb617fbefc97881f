"""Do the error bars mean what they say? Many seeds on problems with known answers."""

import argparse
import sys

import numpy as np
import pandas as pd

from benchmarks.cases import CASES
from benchmarks.field import FIELD
from benchmarks.known import HARD, PROBLEMS, TWINS
from benchmarks.markdown import print_table
from benchmarks.trials import trials, trusted_and_wrong

SETS = {"known": PROBLEMS, "hard": HARD, "field": FIELD, "cases": CASES, "twins": TWINS}


def summary(name: str, runs: pd.DataFrame) -> dict[str, object]:
    """Misses are those of trusted runs, and are counted in combined errors."""
    trusted = runs[runs["trusted"]]
    return {
        "problem": name,
        "trusted": f"{len(trusted)}/{len(runs)}",
        "refused": (runs["refusal"] != "").sum(),
        "trusted and wrong": trusted_and_wrong(runs).sum(),
        "mean miss": f"{trusted['miss'].mean():+.4f} ± {trusted['miss'].sem():.4f}",
        "scatter": f"{trusted['miss'].std():.4f}",
        "stated error": f"{np.sqrt((trusted['error'] ** 2).mean()):.4f}",
        "within 2 errors": (trusted["errors_off"] <= 2).sum(),
        "largest miss in errors": f"{trusted['errors_off'].max():.1f}",
        "calls": f"{runs['calls'].mean():,.0f}",
        "CPU s": f"{runs['seconds'].mean():.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="sets or single problems (default: known)")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--preset", choices=["default", "frugal"], default="default")
    parser.add_argument("--hard", action="store_true", help="the problems that show the limits")
    options = parser.parse_args()
    choices = SETS | {name: {name: each[name]} for each in SETS.values() for name in each}
    names = options.names + ["hard"] * options.hard or ["known"]
    if unknown := [name for name in names if name not in choices]:
        parser.error(f"unknown: {', '.join(unknown)}. Choose from {', '.join(choices)}")
    problems = {name: known for chosen in names for name, known in choices[chosen].items()}

    seeds, every = range(options.first_seed, options.first_seed + options.seeds), {}
    for name, known in problems.items():
        runs = every[name] = trials(known, seeds, options.jobs, preset=options.preset)
        reasons = sorted({*runs["failed"], *runs["refusal"]} - {""})
        print(*summary(name, runs).values(), *reasons, sep=" | ", file=sys.stderr)
    print_table([summary(name, runs) for name, runs in every.items()])
    runs = pd.concat(every.values(), ignore_index=True)
    off = runs[runs["trusted"]]["errors_off"]
    print(
        f"{len(runs)} runs, {runs['trusted'].mean():.1%} trusted, "
        f"{trusted_and_wrong(runs).sum()} trusted and wrong, {(off <= 2).mean():.1%} of the "
        f"trusted within 2 errors, the furthest {off.max():.1f} errors off"
    )


if __name__ == "__main__":
    main()
