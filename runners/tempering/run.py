"""A run in progress."""

from dataclasses import dataclass

import numpy as np

from runners.evidence import rlr
from runners.evidence.draws import Draws
from runners.evidence.laplace import peak_calls
from runners.settings import Settings
from runners.target import Target
from runners.tempering.state import State


@dataclass
class Run:
    """What every stage works on. All but the model and the settings goes into a checkpoint."""

    target: Target
    settings: Settings
    rng: np.random.Generator
    state: State

    @property
    def calls_left(self) -> int:
        """The budget for sampling, less what the best fits will need."""
        budget = self.settings.max_calls
        reserve = min(budget // 20, 50 * peak_calls(self.target.dimension))
        return budget - reserve - self.target.calls

    def pooled(self) -> tuple[Draws, rlr.Regression]:
        """The current draws, and RLR's solution for them."""
        draws = Draws.join(self.state.draws)
        self.state.draws = [draws]
        betas = self.state.betas
        return draws, rlr.solve(betas, draws.log_likelihood, draws.log_reference, draws.rung)
