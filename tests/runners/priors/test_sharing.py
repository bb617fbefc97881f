"""No array is shared with a user's conditional prior or constraint."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from runners import Distribution
from runners.priors import JointPrior
from runners.priors.constraint import allowed

READERS = [
    lambda p: p["a"],
    lambda p: p.get("a"),
    lambda p: p.pop("a"),
    lambda p: p.copy()["a"],
    lambda p: (p | {})["a"],
    lambda p: (lambda a, **_: a)(**p),
    lambda p: next(iter(p.values())),
    lambda p: dict(p.items())["a"],
    lambda p: pd.DataFrame(p)["a"].to_numpy(copy=True),
]


@pytest.mark.parametrize("read", READERS)
def test_a_users_function_may_write_to_its_argument(read):
    def doubled(p):
        a = read(p)
        a *= 2
        return a

    prior = JointPrior({"a": stats.norm(), "b": lambda p: stats.norm(doubled(p))})
    draws = prior.transform(np.array([[1.0, 0], [3, 0]]))
    assert prior.log_density(draws) == pytest.approx(
        stats.norm.logpdf([1, 3]) + stats.norm.logpdf(0)
    )
    assert allowed(lambda p: doubled(p) < 4, draws).tolist() == [True, False]
    assert (draws["a"].tolist(), draws["b"].tolist()) == ([1, 3], [2, 6])


def test_a_users_function_may_reuse_its_output():
    numbers, flags = np.empty(1), np.empty(1, bool)
    prior = JointPrior(
        {"a": stats.norm(), "b": lambda p: Distribution(stats.norm, np.add(p["a"], 1, out=numbers))}
    )
    draws = [{"a": np.array([a]), "b": np.zeros(1)} for a in (1.0, -1.0)]
    first, _ = (list(prior.resolved(p))[1][1] for p in draws)
    assert first.transform(np.zeros((1, 1))) == 2
    answers = [allowed(lambda p: np.greater(p["a"], 0, out=flags), p) for p in draws]
    assert np.ravel(answers).tolist() == [True, False]


def test_a_masked_answer_is_not_true():
    inside = allowed(lambda p: np.ma.log(p["a"]) < 1, {"a": np.array([-1.0, 1.0, 5.0])})
    assert inside.tolist() == [False, True, False]
