"""What tracking adds to a run's time, and the driver's memory against the size of a study.

Time: `tracker run --jobs 1` on a few and on more seeds of one quasar cell (simulated catalogue),
less the time of the same runs untracked. The slope is the cost of a run: its chain, figure and
data files, the SQL rows and MLflow. The intercept is start-up.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks import tracking
from runners import advance
from tracker.store.runs import list_runs
from tracker.studies import load_study, plan
from tracker.workspace import Workspace

FEW = 2
QUASAR = """
name = "overhead"
problem = "quasar"
hypotheses = ["dipole"]
error_models = ["AAA"]
seeds = {seeds}
dataset.name = "simulated"
"""


def write_quasar_study(folder: Path, runs: int) -> Path:
    path = folder / f"quasar-{runs}.toml"
    path.write_text(QUASAR.format(seeds=list(range(runs))))
    return path


def untracked_seconds(study: Path) -> list[float]:
    seconds = []
    for run in plan(load_study(study)):
        start = time.perf_counter()
        advance(run.build(), run.settings, run.seed)
        seconds.append(time.perf_counter() - start)
    return seconds


def peak_megabytes(workspace: Workspace, study: Path) -> float:
    """Of the driver alone: its workers are other processes."""
    arguments, env = tracking.command("run", study, "--jobs", 2), tracking.environment(workspace)
    driver = psutil.Popen(arguments, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while driver.poll() is None:
        peak = max(peak, driver.memory_info().rss)
        time.sleep(0.02)
    if driver.returncode:
        sys.exit(f"`tracker run {study}` failed.")
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=12, help=f"for the time; more than {FEW}")
    parser.add_argument("--sizes", type=int, nargs="*", default=[40, 400], help="for the memory")
    options = parser.parse_args()
    with tracking.scratch() as (folder, server):
        studies = {runs: write_quasar_study(folder, runs) for runs in (FEW, options.runs)}
        untracked = untracked_seconds(studies[options.runs])
        added: dict[str, list[float]] = {}
        for runs, study in studies.items():
            for database, workspace in tracking.new_workspaces(folder / f"{runs}", server).items():
                seconds = tracking.seconds_of(workspace, "run", study, "--jobs", 1)
                assert all(run.delivered for run in list_runs(workspace.store))
                added.setdefault(database, []).append(seconds - sum(untracked[:runs]))
        print(f"An untracked run takes {sum(untracked) / len(untracked):.2f} s.")
        for database, (few, more) in added.items():
            each = (more - few) / (options.runs - FEW)
            print(f"{database}: {each:.2f} s more a run, and {few - FEW * each:.1f} s to start.")

        for runs in options.sizes:
            study = tracking.write_cheap_study(folder, 1, range(runs))
            peak = peak_megabytes(Workspace.at(folder / f"memory-{runs}"), study)
            print(f"{runs} runs: the driver peaks at {peak:.0f} MB.", flush=True)


if __name__ == "__main__":
    main()
