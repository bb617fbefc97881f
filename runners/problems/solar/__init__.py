"""Which law relates the 10.7 cm solar flux to the sunspot number? (Johnson)

A table has one row for each month or year: `time` (in years), `flux` (sfu) and `sunspots`.
"""

from runners.problems.solar.laws import LAWS
from runners.problems.solar.model import build
from runners.problems.solar.noise import ERROR_MODELS

HYPOTHESES = tuple(LAWS)

__all__ = ["ERROR_MODELS", "HYPOTHESES", "LAWS", "build"]
