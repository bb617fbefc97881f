"""What the method keeps between two steps."""

from dataclasses import dataclass, field

import numpy as np

from runners.arrays import Array
from runners.densities.mixture import Mixture
from runners.evidence.draws import Draws
from runners.modes.landscape import SearchState


@dataclass(frozen=True)
class Held:
    """The given draws that played no part in the fit, in their order. `weights` sum to 1."""

    z: Array
    log_likelihood: Array
    weights: Array
    blocks: Array


@dataclass
class State:
    """
    Attributes:
        log_z: the latest estimate, however rough.
        searched: whether a round of searches around the first reference has been quiet.
        log_ratios: ln (prior × L / reference) at all the present reference's draws.
        drawn: as many of those as memory allows.
        refits: how often the reference has been changed since the first draws from it.
        doubted: whether the given draws have been seen not to follow the posterior.
        last_rounds: how many rounds of searches have followed those draws.
    """

    findings: SearchState
    held: Held
    reference: Mixture
    log_z: float
    searched: bool = False
    log_ratios: Array = field(default_factory=lambda: np.empty(0))
    drawn: Draws | None = None
    refits: int = 0
    doubted: bool = False
    last_rounds: int = 0

    def start_again(self, reference: Mixture) -> None:
        self.reference, self.refits = reference, self.refits + 1
        self.log_ratios, self.drawn, self.last_rounds = np.empty(0), None, 0
