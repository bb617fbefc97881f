"""`tracker chain`."""

from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.options import Run, examples
from tracker.cli.output import say

app = typer.Typer()


@app.command(epilog=examples("tracker chain 3", "tracker chain 3 --getdist -o chains/dipole"))
def chain(
    run: Run,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file, or GetDist's root name."),
    ] = None,
    getdist: Annotated[bool, typer.Option("--getdist", help="Write GetDist's text files.")] = False,
) -> None:
    """Export a run's chain, as NetCDF for ArviZ or for GetDist."""
    from tracker.api import history

    for written in history.chain(run, output, getdist):
        say(str(written))
