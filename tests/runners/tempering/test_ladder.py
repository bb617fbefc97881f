import numpy as np
from scipy import stats

from runners import Model, estimate_evidence


def test_swap_rates_are_equal_along_a_long_ladder():
    model = Model(
        dict.fromkeys("xyz", stats.uniform(-100, 200)),
        lambda p: -1e4 * (p["x"] ** 2 + p["y"] ** 2 + p["z"] ** 2),
    )
    ladder = estimate_evidence(model).chain.ladder
    assert (ladder.betas[0], ladder.betas[-1]) == (0, 1)
    assert len(ladder.betas) > 15
    assert np.abs(ladder.swap_rate[:-1] - 0.5).max() < 0.1
