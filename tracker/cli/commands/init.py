"""`tracker init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.options import examples
from tracker.cli.output import say

app = typer.Typer()


@app.command(epilog=examples("tracker init", "tracker init quasar --folder my-catalogue"))
def init(
    problem: Annotated[
        str | None,
        typer.Argument(metavar="[PROBLEM]", help="A built-in problem, whose study is copied."),
    ] = None,
    folder: Annotated[Path, typer.Option(help="Where to write the files.")] = Path(),
) -> None:
    """Write a study to edit, with a model file and simulated data."""
    from tracker.api import upkeep

    paths = upkeep.init(problem, folder)
    say(f"Wrote {', '.join(map(str, paths))}." + ("" if problem else " The data are simulated."))
    say(f"Next: tracker run {shlex.quote(str(paths[0]))}")
