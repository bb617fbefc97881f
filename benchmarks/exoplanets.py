"""The EPRV3 Evidence Challenge: broad priors, held against narrow ones and the teams' values."""

import argparse
import math
import sys
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.markdown import print_table
from benchmarks.parts import data_path
from benchmarks.trials import attempt
from examples.exoplanets import challenge, models
from runners import Model


def build(dataset: int, planets: int, narrow: bool = False, ordered: bool = False) -> Model:
    data, prior = challenge.load({"number": dataset}), {"narrow": narrow, "ordered": ordered}
    return models.build(data, models.HYPOTHESES[planets], "", prior)


def log_narrow_share(ranges: list[tuple[float, float]]) -> float:
    """Added to ln Z under these period ranges, gives a lower bound on the broad ln Z.

    The broad prior holds n! images of the narrow box. Where ranges overlap so do images, but no
    point lies in more of them than meet the box itself.
    """
    volume = sum(np.log(np.log(high / low)) for low, high in ranges)
    volume -= len(ranges) * np.log(np.log(models.BROAD_RANGE[1] / models.BROAD_RANGE[0]))
    meeting = sum(
        all(a[0] < b[1] and b[0] < a[1] for a, b in zip(ranges, image, strict=True))
        for image in permutations(ranges)
    )
    return float(volume + np.log(math.factorial(len(ranges)) / meeting))


def teams(dataset: int, planets: int) -> str:
    """The median and 16–84% range of the ln Z submitted for the broad priors, if at hand."""
    path = data_path("eprv3/submitted_log10Z.csv")
    if not path.is_file():
        return ""
    cell = pd.read_csv(path).query(
        f"prior == 'a' and dataset == {dataset} and planets == {planets}"
    )
    low, median, high = np.log(10) * cell["log10Z_median"].quantile([0.16, 0.5, 0.84])
    return f"{median:.2f} ({low:.2f} to {high:.2f})"


def run(dataset: int, planets: int, narrow: bool, ordered: bool, seed: int) -> dict[str, Any]:
    cell = {"set": dataset, "planets": planets, "narrow": narrow, "seed": seed}
    row = cell | attempt(partial(build, dataset, planets, narrow, ordered), seed)
    print(*(f"{key}={value}" for key, value in row.items() if value != ""), file=sys.stderr)
    return row


def summary(dataset: int, planets: int, runs: pd.DataFrame) -> dict[str, object]:
    """Gaps are in combined errors: the largest between two seeds, and the worst to the bound."""
    broad = runs[~runs["narrow"]]
    log_z, error = broad["log_z"].to_numpy(), broad["error"].to_numpy()
    gaps = np.abs(log_z - log_z[:, None]) / np.hypot(error, error[:, None])
    bound = above = ""
    for narrow in runs[runs["narrow"]].to_dict("records"):
        ranges = challenge.narrow_ranges(challenge.load({"number": dataset}), planets)
        lowest = narrow["log_z"] + log_narrow_share(ranges)
        bound = f"{lowest:.3f} ± {narrow['error']:.3f}" + " (untrusted)" * (not narrow["trusted"])
        above = f"{((log_z - lowest) / np.hypot(error, narrow['error'])).min():+.1f}"
    return {
        "set": dataset,
        "planets": planets,
        "ln Z": f"{log_z.mean():.3f}",
        "error of a run": f"{np.sqrt((error**2).mean()):.3f}",
        "trusted": f"{broad['trusted'].sum()}/{len(broad)}",
        "seeds differ by": f"{np.ptp(log_z):.3f} ({gaps.max():.1f} errors)",
        "lower bound": bound,
        "errors above it": above,
        "teams' median (16–84%)": teams(dataset, planets),
        "calls": f"{broad['calls'].mean():,.0f}",
        "CPU s": f"{broad['seconds'].mean():.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, nargs="+", choices=challenge.SETS)
    parser.add_argument(
        "--planets", type=int, nargs="+", choices=range(4), help="default: 0 to 2, and 3 in set 1"
    )
    parser.add_argument("--seeds", type=int, default=3, help="how many, for the broad priors")
    parser.add_argument("--ordered", action="store_true", help="require P1 < P2 < P3")
    parser.add_argument("--no-narrow", action="store_true", help="leave out the lower bounds")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    tasks = []
    for dataset in options.sets or challenge.SETS:
        for planets in options.planets or range(4 if dataset == 1 else 3):
            seeds = range(1, options.seeds + 1)
            tasks += [(dataset, planets, False, options.ordered, seed) for seed in seeds]
            if planets and not options.no_narrow:
                tasks.append((dataset, planets, True, False, 1))
    runs = pd.DataFrame(Parallel(options.jobs)(delayed(run)(*task) for task in tasks))
    cells = runs.groupby(["set", "planets"])
    print_table([summary(dataset, planets, cell) for (dataset, planets), cell in cells])


if __name__ == "__main__":
    main()
