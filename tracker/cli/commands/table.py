"""`tracker table`."""

from typing import Annotated, Any

import typer

from tracker.cli.options import (
    DatasetOption,
    Format,
    FormatOption,
    ModelFileOption,
    Study,
    examples,
)
from tracker.cli.output import show, show_table
from tracker.formats.sheet import Sheet

app = typer.Typer()


@app.command(
    epilog=examples(
        "tracker table quasar",
        "tracker table quasar --baseline null --published",
        "tracker table study.toml --criterion bic,laplace --format latex",
    )
)
def table(
    study: Study,
    dataset: DatasetOption = None,
    prior: Annotated[
        str | None, typer.Option("--prior", metavar="NAME", help="One of the study's priors.")
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Give ln B against this model, not the best. With a hypothesis alone, each row "
            "is set against it under the row's own error model.",
        ),
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Set the paper's ln Z beside ours.")
    ] = False,
    criterion: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Add any of aic, aicc, bic, laplace, likelihood, all."),
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Show posterior model probabilities.")
    ] = False,
    average: Annotated[
        bool, typer.Option("--average", help="Average each hypothesis over error models.")
    ] = False,
    methods: Annotated[
        bool, typer.Option("--methods", help="Set added results beside ours, a row for each.")
    ] = False,
    model_file: ModelFileOption = None,
    format: FormatOption = Format.text,
) -> None:
    """Print a study's evidence table."""
    from tracker.api import answers

    options: dict[str, Any] = {"dataset": dataset, "prior": prior, "baseline": baseline}
    options |= {"published": published, "criteria": criterion or (), "average": average}
    if not methods:
        show_table(answers.table(study, model_file, **options), format, probabilities)
        return
    from tracker.sheets.table import method_sheet

    found = answers.methods(study, model_file, probabilities=probabilities, **options)
    show(
        Sheet(found.rows, notes=found.notes) if format.is_for_programs else method_sheet(found),
        format,
    )
