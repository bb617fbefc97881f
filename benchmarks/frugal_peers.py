"""The frugal preset beside PyVBMC, nautilus and pocoMC: calls, real miss and stated error."""

import argparse
import multiprocessing
import sys
from functools import partial

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.frugal import CASES, counted_trial
from benchmarks.markdown import print_table
from benchmarks.samplers import peer_trial

PEERS = ("PyVBMC", "nautilus", "pocoMC")
PROBLEMS = ("banana", "Pima", "dipole/A0A0A0", "dipole/AAA")


def _peer(peer: str, name: str, seed: int) -> dict[str, float]:
    return peer_trial(peer, CASES[name], seed)


def run(sampler: str, name: str, seed: int, minutes: float) -> dict[str, object]:
    """A peer's run has a process of its own, so that it can be stopped. It then has no values."""
    found: dict[str, object] = {}
    if sampler == "ours":
        found = counted_trial(CASES[name], seed)
    else:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            (pending := pool.apply_async(partial(_peer, sampler, name, seed))).wait(60 * minutes)
            found |= pending.get() if pending.ready() else {}
    print(sampler, name, seed, found, file=sys.stderr)
    return {"sampler": sampler, "problem": name} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="of ours")
    parser.add_argument("--peer-seeds", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=15, help="for each run of a peer")
    parser.add_argument("--jobs", type=int, default=2, help="runs at once, each on one thread")
    parser.add_argument("--problems", nargs="+", choices=CASES, default=PROBLEMS)
    options = parser.parse_args()
    cells = [(sampler, name) for name in options.problems for sampler in PEERS]
    tasks = [(*cell, seed + 1) for cell in cells[::-1] for seed in range(options.peer_seeds)]
    found = Parallel(options.jobs, prefer="threads", batch_size=1)(
        delayed(run)(*task, options.minutes) for task in tasks
    )
    found += [
        run("ours", name, s + 1, 0) for name in options.problems for s in range(options.seeds)
    ]
    runs = pd.DataFrame(found).set_index(["problem", "sampler"]).sort_index()
    print_table(
        [
            {
                "problem": name,
                "sampler": sampler,
                "finished": f"{own['miss'].count()}/{len(own)}",
                "median calls": f"{own['calls'].median():,.0f}",
                "rms miss": f"{(own['miss'] ** 2).mean() ** 0.5:.3f}",
                "stated error": f"{own['error'].median():.3f}",
                "CPU s": f"{own['seconds'].mean():.1f}",
            }
            for name in options.problems
            for sampler in ("ours", *PEERS)
            for own in [runs.loc[[(name, sampler)]]]
        ]
    )


if __name__ == "__main__":
    main()
