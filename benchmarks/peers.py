"""Cost, in seconds × mean squared error, against nautilus, dynesty and UltraNest."""

import argparse

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.known import PROBLEMS, quasar
from benchmarks.markdown import print_table
from benchmarks.samplers import NESTED, peer_trial
from benchmarks.trials import trials

CASES = {
    "quasar-AAA": quasar("AAA"),
    "quasar-A0A0A0": quasar("A0A0A0"),
    "shells-10": PROBLEMS["shells-10"],
    "pima": PROBLEMS["pima"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--peer-seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2, help="runs at once, each on one thread")
    parser.add_argument("--peers", nargs="+", choices=NESTED, default=list(NESTED))
    parser.add_argument("--problems", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    # nautilus is slow: one seed, with its stated error, stands in for its scatter.
    tasks = [
        (peer, name, seed)
        for peer in options.peers
        for name in options.problems
        for seed in range(1, 2 if peer == "nautilus" else options.peer_seeds + 1)
    ]
    found = Parallel(options.jobs, batch_size=1, verbose=11)(
        delayed(peer_trial)(peer, CASES[name], seed) for peer, name, seed in tasks
    )
    theirs = pd.DataFrame(tasks, columns=["peer", "problem", "seed"]).join(pd.DataFrame(found))
    rows = []
    for name in options.problems:
        ours = trials(CASES[name], range(1, options.seeds + 1), options.jobs)
        peers = dict(list(theirs[theirs["problem"] == name].groupby("peer")))
        for sampler, runs in {"ours": ours, **peers}.items():
            square, calls = _mean_square(runs), _cost(runs, "calls") / _cost(ours, "calls")
            rows.append(
                {
                    "problem": name,
                    "sampler": sampler,
                    "runs": len(runs),
                    "seconds": f"{runs['seconds'].mean():.2f}",
                    "calls": f"{runs['calls'].mean():,.0f}",
                    "mean miss": f"{runs['miss'].mean():+.4f}",
                    "rms error": f"{square**0.5:.4f}",
                    "cost / ours": f"{_cost(runs, 'seconds') / _cost(ours, 'seconds'):,.0f}",
                    "calls at equal error / ours": f"{calls:,.1f}",
                }
            )
    print_table(rows)


def _mean_square(runs: pd.DataFrame) -> float:
    return float((runs["miss" if len(runs) > 1 else "error"] ** 2).mean())


def _cost(runs: pd.DataFrame, currency: str) -> float:
    return float(runs[currency].mean()) * _mean_square(runs)


if __name__ == "__main__":
    main()
