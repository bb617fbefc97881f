"""`tracker verdict`."""

import math
from typing import Annotated

import typer

from tracker.cli.options import (
    DatasetOption,
    Format,
    FormatOption,
    ModelA,
    ModelB,
    ScaleOption,
    Study,
    examples,
)
from tracker.cli.output import say, show, show_record

app = typer.Typer()


def _log_odds(text: str) -> float:
    """`1:100`, `1/100` or `0.01`."""
    try:
        first, _, second = text.replace("/", ":").partition(":")
        value = math.log(float(first)) - math.log(float(second or 1))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        message = f"Write positive odds as 1:100 or 0.01, not {text!r}."
        raise typer.BadParameter(message, param_hint="--prior-odds")
    return value


@app.command(
    epilog=examples(
        "tracker verdict quasar dipole/A0A0A0 null/A0A0A0 --log-prior-odds -5",
        "tracker verdict quasar dipole null --scale kass-raftery",
        "tracker verdict solar F2/unit@yearly F2/unit@monthly --fit-ratio",
    )
)
def verdict(
    study: Study,
    a: ModelA,
    b: ModelB,
    dataset: DatasetOption = None,
    scale: ScaleOption = "jeffreys",
    prior_odds: Annotated[
        str | None, typer.Option(metavar="A:B", help="The odds of A over B beforehand.")
    ] = None,
    log_prior_odds: Annotated[
        float | None, typer.Option(metavar="NUMBER", help="Or their natural logarithm.")
    ] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Average each hypothesis over error models first.")
    ] = False,
    fit_ratio: Annotated[
        bool,
        typer.Option("--fit-ratio", help="Give a ratio of fit, with no verdict, for any two runs."),
    ] = False,
    format: FormatOption = Format.text,
) -> None:
    """Say how strongly the data favour model A over B.

    Leave out the error models for a verdict under each. Add @DATASET to a model to choose its data.
    """
    from tracker import queries
    from tracker.identity.opening import open_study
    from tracker.queries import wording

    if prior_odds is not None:
        if log_prior_odds is not None:
            raise typer.BadParameter("Give --prior-odds or --log-prior-odds, not both.")
        log_prior_odds = _log_odds(prior_odds)
    if fit_ratio and (average or log_prior_odds is not None):
        raise typer.BadParameter("A ratio of fit takes neither prior odds nor --average.")

    view = open_study(study)
    if fit_ratio:
        frame, describe = queries.fit_ratio(view, a, b, dataset=dataset), wording.fit_sentences
    else:
        frame = queries.verdict(
            view, a, b, dataset=dataset, scale=scale, log_prior_odds=log_prior_odds, average=average
        )
        describe = wording.sentences
    rows = frame.to_dict("records")
    if format is Format.json and len(rows) == 1:
        show_record({str(name): value for name, value in rows[0].items()}, format)
    elif format is Format.text and (fit_ratio or len(rows) == 1):
        say("\n\n".join("\n".join(describe(row)) for row in rows))
    elif fit_ratio or format in (Format.json, Format.csv):
        show(frame, format)
    else:
        title, narrow, notes = wording.summary(frame)
        show(narrow, format, title=title, notes=notes)
