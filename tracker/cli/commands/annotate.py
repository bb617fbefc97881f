"""`tracker tag`, `note` and `retract`."""

from typing import Annotated

import typer

from tracker.cli.options import Run, examples
from tracker.cli.output import say

app = typer.Typer()


@app.command(epilog=examples("tracker tag 12 paper final", "tracker tag 12 final --remove"))
def tag(
    run: Run,
    tags: Annotated[list[str], typer.Argument(metavar="TAG...")],
    remove: Annotated[bool, typer.Option("--remove", help="Take the tags off.")] = False,
) -> None:
    """Tag a run, to find it with `runs --tag`."""
    from tracker.api.annotations import tag_run

    say(f"Tags of run {run}: {', '.join(tag_run(run, tags, remove)) or 'none'}.")


@app.command(epilog=examples('tracker note 12 "Used for Table 2."'))
def note(run: Run, text: Annotated[str, typer.Argument(metavar="TEXT")]) -> None:
    """Add a note to a run."""
    from tracker.api.annotations import note_run

    note_run(run, text)
    say(f"Noted on run {run}.")


@app.command(
    epilog=examples('tracker retract 12 --reason "Missed a mode."', "tracker retract 12 --undo")
)
def retract(
    run: Run,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the history.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Put the run back.")] = False,
) -> None:
    """Hide a run from tables and verdicts. It stays in history."""
    from tracker.api.annotations import restore_run, retract_run

    if undo:
        restore_run(run)
        say(f"Run {run} counts again.")
    else:
        retract_run(run, reason)
        say(f"Run {run} is retracted. `tracker retract {run} --undo` puts it back.")
