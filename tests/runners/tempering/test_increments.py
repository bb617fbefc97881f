"""A reference that starts on one stretch of a posterior is extended to all of it."""

import numpy as np
import pytest
from scipy import stats

from runners import Model
from runners.densities.mixture import Mixture
from runners.evaluator import Evaluator
from runners.run import Run
from runners.settings import Settings
from runners.tempering.increments import extended
from runners.tempering.reference import draw_reference

WIDTH = 0.01


def along_a_parabola(p):
    """Prior × L is the density of a standard normal x, and of a y within WIDTH of x² / 4."""
    return stats.norm.logpdf(p["y"], p["x"] ** 2 / 4, WIDTH) - stats.norm.logpdf(p["y"])


def test_increments_run_along_a_thin_curved_ridge():
    model = Model({"x": stats.norm(), "y": stats.norm()}, along_a_parabola)
    run = Run(Evaluator.of(model), Settings(), np.random.default_rng(1), [0.0, 0.0])
    mixture, seen = Mixture.of(np.ones(1), np.zeros((1, 2)), np.diag([0.2, WIDTH])[None]), []
    for _ in range(16):
        draws = draw_reference(run, mixture, 0, 150)
        ratios = np.exp(draws.log_importance)
        seen.append(ratios.clip(max=20).mean())
        mixture = extended(run, mixture, draws.z, ratios)
    assert seen[0] < 0.5
    assert np.mean(seen[-3:]) == pytest.approx(1, abs=0.02)
