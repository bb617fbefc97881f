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
    say("These data are simulated, and say nothing of the real sky. Next, try:")
    for command, purpose in (
        (f"verdict demo {a} {b}", "the Bayes factor, in words"),
        (f"sweep demo {a} {b} --vary {scale}=0.1,0.25,0.5", "how it depends on the prior"),
        ("report demo", "all of it in one HTML file"),
        ("ui", "the runs and their chains in MLflow"),
        ("init", "a study of your own"),
        (f"run {study.problem}", "the real catalogue, which it downloads"),
    ):
        print(f"  tracker {command}  # {purpose}")
