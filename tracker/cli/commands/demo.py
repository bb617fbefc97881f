"""`tracker demo`."""

from typing import Annotated

import typer

from tracker.cli.options import examples
from tracker.cli.output import say, warn

app = typer.Typer()


@app.command(epilog=examples("tracker demo"))
def demo(
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Runs at once.")
    ] = None,
) -> None:
    """Run a small study on a simulated catalogue. It needs no network."""
    from tracker.cli.commands.run import run
    from tracker.studies import load_study

    study = load_study("demo")
    warn(study.description)
    run(study.name, jobs=jobs)

    a, b = (f"{study.hypotheses[index]}/{study.error_models[0]}" for index in (-1, 0))
    scale = next(iter(study.priors["default"]))
    print()
    say("A simulated catalogue says nothing of the real sky. Next, try:")
    for command in (
        f"verdict demo {a} {b}",
        f"sweep demo {a} {b} --vary {scale}=0.1,0.25,0.5",
        "report demo",
        "ui",
    ):
        print(f"  tracker {command}")
    say("Then start a study of your own, or run the real catalogue, which is downloaded:")
    print(f"  tracker init\n  tracker run {study.problem}")
