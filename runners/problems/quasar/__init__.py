"""Does the fine-structure constant vary across the sky? (Cameron & Pettitt)

A catalogue has one row for each absorber: `name`, `ra` and `dec` (degrees), `z`, `da` and `sigma`
(Δα/α and σ_obs, in units of 1e-5) and `group` (one of `GROUPS`).
"""

from runners.problems.quasar.model import build
from runners.problems.quasar.notation import GROUPS, HYPOTHESES
from runners.problems.quasar.simulator import simulate_catalogue

__all__ = ["GROUPS", "HYPOTHESES", "build", "simulate_catalogue"]
