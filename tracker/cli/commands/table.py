"""`tracker table`."""

import shutil
from typing import Annotated

import typer

from tracker.cli.options import (
    DatasetOption,
    Format,
    FormatOption,
    ModelFileOption,
    Study,
    examples,
)
from tracker.cli.output import show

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
    model_file: ModelFileOption = None,
    format: FormatOption = Format.text,
) -> None:
    """Print a study's evidence table."""
    from tracker.identity.opening import open_study
    from tracker.queries import evidence_table
    from tracker.queries.layout import WIDTH, arrange

    frame = evidence_table(
        open_study(study, model_file=model_file),
        dataset=dataset,
        prior=prior,
        baseline=baseline,
        published=published,
        criteria=criterion or (),
        average=average,
    )
    if format in (Format.json, Format.csv):
        show(frame, format, notes=frame.attrs["notes"])
        return
    width = shutil.get_terminal_size((WIDTH, 0)).columns
    *blocks, last = arrange(frame, baseline, probabilities or average, width)
    for block in blocks:
        show(block.frame, format, title=block.title)
        print()
    show(last.frame, format, title=last.title, notes=frame.attrs["notes"])
