"""The CMB's "axis of evil": Land & Magueijo 2007, The Axis of Evil revisited."""

from runners.problems.cmb.hypotheses import HYPOTHESES
from runners.problems.cmb.model import build, sky_of

__all__ = ["HYPOTHESES", "build", "sky_of"]
