"""The time of `tracker significance` on simulated CMB skies, and its shares against the paper's.

H_f does not depend on the power spectrum, so the table under Land & Magueijo's Figure 2 can be
checked from any map.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

STUDY = """\
name = "skies"
problem = "cmb"
hypotheses = ["isotropic", "planarity", "m-preference"]

[dataset]
name = "planck2018_smica"
"""
PUBLISHED = {  # H_f → the percentage of 10,000 simulations above it
    "planarity": {6.51: 2.69, 7.48: 1.37, 6.97: 2.02, 6.49: 2.71},
    "m-preference": {11.46: 6.90, 14.54: 0.53, 11.57: 6.35, 12.10: 4.21},
}


def command(folder: Path, *arguments: str) -> str:
    """Runs `tracker` in a workspace of its own."""
    shared = ("TRACKER_DATABASE_URL", "MLFLOW_TRACKING_URI")
    environment = {name: value for name, value in os.environ.items() if name not in shared}
    return subprocess.check_output(
        [sys.executable, "-m", "tracker", *arguments],
        env=environment | {"TRACKER_HOME": str(folder / ".tracker")},
        text=True,
    )


def measure(folder: Path, hypothesis: str, simulations: int) -> None:
    options = [f"--simulations={simulations}", *(f"--at={at}" for at in PUBLISHED[hypothesis])]
    start = time.perf_counter()
    output = command(folder, "significance", "skies", hypothesis, "isotropic", "-fcsv", *options)
    print(f"\n{hypothesis}: {simulations:,} skies in {time.perf_counter() - start:.1f} s")
    table = pd.read_csv(io.StringIO(output))
    ours, theirs = table["share"], table["H_f"].map(PUBLISHED[hypothesis]) / 100
    error = np.sqrt(ours * (1 - ours) / simulations + theirs * (1 - theirs) / 10_000)
    table = table[["source", "H_f"]].assign(
        percent=100 * ours, published=100 * theirs, errors_apart=(ours - theirs) / error
    )
    print(table.round(2).to_string(index=False, na_rep=""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=10_000)
    simulations = parser.parse_args().simulations
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "study.toml").write_text(STUDY)
        command(folder, "run", str(folder / "study.toml"))
        for hypothesis in PUBLISHED:
            measure(folder, hypothesis, simulations)


if __name__ == "__main__":
    main()
