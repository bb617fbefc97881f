"""The wall-clock time of a reweighted 20 × 20 sweep, as a whole command, stored and logged.

The grids are the two panels of Figure 9, of dipole/AAA over null/AAA on the quasar catalogue.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import tracking
from tracker.store.analyses import list_analyses
from tracker.workspace import Workspace

STUDY = """
name = "sweep"
problem = "quasar"
hypotheses = ["null", "dipole"]
error_models = ["AAA"]
dataset.name = "king2012"
"""
GRIDS = {
    "errors": "--vary bias_scale=0.2:1:20:log --vary scatter_scale=0.7:8:20:log",
    "dipole": "--vary monopole_scale=0.03:0.5:20:log --vary dipole_width=0.05:1:20:log "
    "--set monopole_mean=-0.19 --set dipole_scale=0.108",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        study, workspace = Path(folder) / "study.toml", Workspace.at(Path(folder) / "workspace")
        study.write_text(STUDY)
        tracking.seconds_of(workspace, "run", study)
        for name, grid in GRIDS.items():
            command = ("sweep", study, "dipole/AAA", "null/AAA", "--no-run", *grid.split())
            seconds = [tracking.seconds_of(workspace, *command) for _ in range(repeats)]
            record = list_analyses(workspace.store)[-1]
            assert record.delivered
            reliable = [row["reliable"] for row in record.result["table"]]
            print(
                f"{name}: median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s; "
                f"{sum(reliable)} of {len(reliable)} points reliable."
            )


if __name__ == "__main__":
    main()
