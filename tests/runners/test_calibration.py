import numpy as np
import pandas as pd
import pytest

from benchmarks.known import PROBLEMS
from benchmarks.trials import trial, trials
from runners import estimate_evidence
from runners.tempering import moves


def test_errors_match_the_scatter_over_seeds():
    names = ["banana", "shells-2", "two-modes-6"]
    runs = pd.concat([trials(PROBLEMS[name], range(16)) for name in names])
    pulls = runs["miss"] / runs["error"]
    assert runs["trusted"].all()
    # For 48 standard normals, each bound is passed by chance about once in a thousand.
    assert 0.68 < np.sqrt((pulls**2).mean()) < 1.35
    assert abs(pulls.mean()) < 0.48


@pytest.mark.slow
@pytest.mark.parametrize("name", PROBLEMS)
def test_known_answer(name, public_data):
    known = PROBLEMS[name]
    if known.file:
        public_data(known.file)
    run = trial(known, seed=1)
    assert run["trusted"]
    assert abs(run["miss"]) < 4 * np.hypot(run["error"], known.error)


@pytest.mark.parametrize("name", ["shells-5", "banana"])
def test_a_move_that_lacks_its_hastings_ratio_is_caught(name, monkeypatch):
    def broken(walkers, rng):
        proposal, log_hastings = moves.independence(walkers, rng)
        return proposal, 0 * log_hastings

    cycle = [broken if move is moves.independence else move for move in moves.CYCLE]
    monkeypatch.setattr(moves, "CYCLE", cycle)
    result = estimate_evidence(PROBLEMS[name].build(), max_calls=600_000, allow_untrusted=True)
    failed = {check.name for check in result.diagnostics if not check.passed}
    assert "stepping_stone_agreement" in failed
