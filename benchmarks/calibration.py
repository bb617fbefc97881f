"""Do the error bars mean what they say? Many seeds on problems with known answers."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.known import HARD, PROBLEMS
from benchmarks.markdown import print_table
from benchmarks.trials import trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--hard", action="store_true", help="the problems that show the limits")
    options = parser.parse_args()
    rows, every = [], []
    for name, known in (HARD if options.hard else PROBLEMS).items():
        runs = trials(known, range(1, options.seeds + 1), options.jobs)
        runs["covered"] = runs["miss"].abs() <= 2 * np.hypot(runs["error"], known.error)
        every.append(runs)
        trusted = runs[runs["trusted"]]
        rows.append(
            {
                "problem": name,
                "trusted": f"{len(trusted)}/{len(runs)}",
                "mean miss": f"{trusted['miss'].mean():+.4f} ± {trusted['miss'].sem():.4f}",
                "scatter": f"{trusted['miss'].std():.4f}",
                "stated error": f"{np.sqrt((trusted['error'] ** 2).mean()):.4f}",
                "within 2 errors": trusted["covered"].sum(),
                "calls": f"{runs['calls'].mean():,.0f}",
                "CPU s": f"{runs['seconds'].mean():.1f}",
            }
        )
    print_table(rows)
    runs = pd.concat(every)
    covered = runs[runs["trusted"]]["covered"].mean()
    print(f"{len(runs)} runs, {runs['trusted'].mean():.1%} trusted, {covered:.1%} within 2 errors")


if __name__ == "__main__":
    main()
