"""The whole quasar table through `tracker run`, seed by seed, against the exact values."""

import io
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import tracking
from benchmarks.known import QUASAR_TABLE, quasar
from benchmarks.markdown import print_table
from tracker.workspace import Workspace

STUDY = f"""
name = "quasar"
problem = "quasar"
hypotheses = ["null", "monopole", "dipole"]
error_models = {list(QUASAR_TABLE)}
dataset.name = "king2012"
"""


def main() -> None:
    rows = []
    for seed in (1, 2, 3):
        with tempfile.TemporaryDirectory() as folder:
            study, workspace = Path(folder) / "study.toml", Workspace.at(Path(folder) / "workspace")
            study.write_text(f"{STUDY}seeds = [{seed}]\n")
            first, again = (tracking.seconds_of(workspace, "run", study) for _ in range(2))
            command = tracking.command("table", study, "--format", "json")
            printed = subprocess.check_output(
                command, env=tracking.environment(workspace), text=True
            )
        table = pd.read_json(io.StringIO(printed))
        exact = [quasar(cell.error_model, cell.hypothesis).log_z for cell in table.itertuples()]
        rows.append(
            {
                "seed": seed,
                "trusted": f"{table['trusted'].sum()}/{len(table)}",
                "largest error": f"{table['log_z_error'].max():.4f}",
                "largest miss": f"{(table['log_z'] - exact).abs().max():.4f}",
                "seconds": f"{first:.0f}",
                "second run, seconds": f"{again:.1f}",
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
