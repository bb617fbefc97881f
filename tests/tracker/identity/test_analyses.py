"""A stored analysis counts only while the cells that it was asked of are as they were."""

import pytest

import tracker
from tracker.identity.opening import open_study
from tracker.queries.analyses import current_analyses

PRIORS = "[priors.default]\ncentre = 1\n[priors.wide]\nscale = 3\ncentre = 2\n"


def sweeps():
    return len(current_analyses(open_study("mine"), "sweep"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "expression",
    [
        "prior.get('scale', 1) * prior.get('centre', 1)",
        # The model reads the edited value only away from its own prior.
        "prior.get('centre', 1) if prior.get('scale', 1) > 1 else 0.0",
    ],
)
def test_a_sweep_lapses_when_its_prior_is_edited(here, expression):
    here.reading(expression, tables=PRIORS).edit("study.toml", '"b"]', '"b", "c"]')
    here.edit("models.py", '"a" else 0.0', '"a" else 0.0 if hypothesis == "b" else prior["centre"]')
    here.run()
    tracker.sweep("mine", "a", "b", {"scale": [1, 2, 3]}, jobs=1, progress=False)
    assert sweeps() == 1
    here.edit("study.toml", "centre = 1", "centre = 5").run()
    assert sweeps() == 0
    here.edit("study.toml", "centre = 5", "centre = 1").run()
    assert sweeps() == 1
