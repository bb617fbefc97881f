"""How far a grid of axes, in place of the exact maximum, lowers the shares of the CMB paper."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.significance import PUBLISHED
from runners.problems.cmb.fits import Profile
from runners.problems.cmb.hypotheses import choices_of
from runners.problems.cmb.search import best_axis, lattice
from runners.problems.cmb.sky import Sky

GRID = lattice(1250)  # 4° apart


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hypothesis", choices=PUBLISHED, default="m-preference")
    parser.add_argument("--simulations", type=int, default=20_000)
    options = parser.parse_args()
    empty, rng = Sky((2, 3, 4, 5), np.zeros((4, 2, 6))), np.random.default_rng(1)
    choices, gains = choices_of(options.hypothesis, {}, empty.multipoles), []
    for _ in range(options.simulations):
        sky = Sky(empty.multipoles, rng.standard_normal(empty.modes.shape) * empty.exists)
        profile = Profile(sky, choices)
        exact = profile.at(*best_axis(profile, max(choices)))
        gains.append({"exact": sum(exact.gains), "grid": profile(*GRID).max()})
    found = pd.DataFrame(gains)
    rows = [
        {"H_f": value, "published": percent, **(100 * (found > value).mean())}
        for value, percent in PUBLISHED[options.hypothesis].items()
    ]
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
