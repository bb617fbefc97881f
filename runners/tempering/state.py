"""All that a run knows between two of its stages."""

from dataclasses import dataclass, field

from runners.arrays import Array
from runners.evidence.draws import Draws
from runners.evidence.estimators import Replicated
from runners.tempering.mixture import Mixture
from runners.tempering.swaps import Traffic
from runners.tempering.walkers import Walkers

REPLICAS = 64
"""Independent ladders. Their scatter is the error bar, which is thus itself good to 9%."""


@dataclass
class Design:
    """The size of the final stage, which is fixed before it starts.

    A block has `pieces` pieces. In each, every replica keeps `kept` states of each rung,
    `thinning` steps apart, and makes `reference` draws from the reference density.
    """

    blocks: int = 1
    pieces: int = 1
    kept: int = 4
    thinning: int = 1
    reference: int = 0

    def block_calls(self, rungs: int) -> int:
        return self.pieces * REPLICAS * (self.kept * self.thinning * rungs + self.reference)


@dataclass
class State:
    """
    Attributes:
        stage: the name of the next stage.
        betas: the inverse temperatures of the rungs in `draws`.
        draws: what the current stage has drawn, or what it learns from.
        reference: the density fitted to the posterior.
        inefficiencies: the reference's, after each fit of this attempt.
        effort: doubles with each attempt that fails its diagnostics.
        blocks: the estimates of each finished block of the final stage.
        rushed: whether the budget cut the warm-up short.
        log_prior_mass: of a constrained prior, with its error.
    """

    stage: str
    betas: Array
    walkers: Walkers
    traffic: Traffic
    reference: Mixture
    draws: list[Draws]
    inefficiencies: list[float] = field(default_factory=list)
    effort: int = 1
    design: Design = field(default_factory=Design)
    blocks: list[dict[str, Replicated]] = field(default_factory=list)
    rushed: bool = False
    log_prior_mass: list[float] = field(default_factory=lambda: [0.0, 0.0])
