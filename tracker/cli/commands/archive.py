"""`tracker export` and `tracker import`."""

from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.options import Format, FormatOption, Study, examples
from tracker.cli.output import say, show_record

app = typer.Typer()


@app.command(epilog=examples("tracker export quasar", "tracker export study.toml -o mine.zip"))
def export(
    study: Study,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, NAME.zip.")
    ] = None,
) -> None:
    """Pack a study, with its chains, data and sweeps, into one file."""
    from tracker.team.exporting import export_study
    from tracker.team.records import stored_study
    from tracker.workspace import Workspace

    workspace = Workspace.find()
    record = stored_study(workspace, study)
    path = output or Path(Path(f"{record.name}.zip").name)
    runs, analyses = export_study(workspace, record, path)
    say(f"Wrote {path} (runs: {runs}, analyses: {analyses}).")


@app.command("import", epilog=examples("tracker import quasar.zip"))
def import_(
    archive: Annotated[Path, typer.Argument(metavar="FILE", help="What `tracker export` wrote.")],
    format: FormatOption = Format.text,
) -> None:
    """Add an exported study to this history. A second time adds nothing."""
    from tracker.team.importing import import_study
    from tracker.workspace import Workspace

    added = import_study(Workspace.locate(), archive)
    text = (
        f"Imported {added.study}@{added.owner} (new runs: {added.runs}, already here: "
        f"{added.known_runs}, new analyses: {added.analyses})."
    )
    show_record(vars(added), format, text=text)
