"""The report's modes, and how deep each run searched for them."""

from collections.abc import Iterator

import pandas as pd

from tracker.queries import StudyView
from tracker.queries.modes import mode_table, share
from tracker.report.checks import runs_by_name
from tracker.report.parts import Part, part
from tracker.store.details import details_of


def modes(view: StudyView) -> Iterator[Part]:
    named = runs_by_name(view)
    details = details_of(view.workspace.store, [run.id for _, run in named])
    searches, tables, omissions = [], [], []
    for name, run in named:
        found, search = details[run.id].modes, details[run.id].search
        if found:
            table = mode_table([vars(mode) for mode in found])
            table.insert(0, "model", name)
            table.insert(0, "run", run.id)
            omissions += [f"Run {run.id}: {note}" for note in table.attrs.pop("notes")]
            tables.append(table)
        if search:
            searches.append(
                {
                    "run": run.id,
                    "model": name,
                    "modes": len(found),
                    "likelihood_calls": search.calls,
                    "prior_draws": search.prior_draws,
                    "optimisations": search.optimisations,
                    "share_of_Z_that_each_round_added": [share(each) for each in search.added],
                }
            )
    if searches:
        note = (
            "The rounds are independent. A mode that none of them reached is missing from Z, and "
            "from its error."
        )
        yield part("Depth of the search", frame=pd.DataFrame(searches), notes=[note])
    if tables:
        note = "A place is the mode's highest known point. Its share counts all its copies."
        yield part("Modes found", frame=pd.concat(tables), notes=[note, *omissions])
