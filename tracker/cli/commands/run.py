"""`tracker run`."""

import signal
from typing import Annotated

import typer

from tracker.cli.options import Format, FormatOption, examples
from tracker.cli.output import show, warn

app = typer.Typer()

INTERRUPTED = 130


@app.command(
    epilog=examples(
        "tracker run quasar",
        "tracker run study.toml --dry-run",
        "tracker run study.toml --scheduler tcp://127.0.0.1:8786",
    )
)
def run(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="A study file, or a built-in study's name.")
    ],
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, metavar="N", help="Runs at once. By default, one for each core."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list what would run and what is reused.")
    ] = False,
    keep: Annotated[
        bool,
        typer.Option(
            "--keep", help="After an edit, keep the runs that agree at their stored draws."
        ),
    ] = False,
    format: FormatOption = Format.text,
) -> None:
    """Run what a study lacks, then print its table."""
    from pandas import DataFrame

    from tracker.cli.commands.table import table
    from tracker.execution import preview_study, run_study
    from tracker.studies import load_study

    if dry_run:
        runs = DataFrame(preview_study(load_study(study), keep=keep)).astype({"id": "Int64"})
        counts = (f"{count} to {action}" for action, count in runs["action"].value_counts().items())
        show(runs, format, notes=[f"{', '.join(counts)}. Nothing was run."])
        return

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A batch system's Ctrl-C.
    try:
        outcome = run_study(load_study(study), jobs, scheduler, keep=keep)
    except KeyboardInterrupt:
        warn("Interrupted. Finished runs are kept, and the same command finishes the rest.")
        raise typer.Exit(INTERRUPTED) from None
    table(study, format=format)
    if outcome.failed:
        warn(
            f"Error: {len(outcome.failed)} of {len(set(outcome.run_ids))} runs failed. `tracker "
            f"show {outcome.failed[0].id}` gives the first one's cause; `tracker run` retries them."
        )
        raise typer.Exit(1)
