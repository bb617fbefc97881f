"""The numerical core: a model in, its evidence out."""

from runners.adapters import from_bilby, from_cobaya, from_numpyro, from_pymc
from runners.adapters.transform import from_transform
from runners.checkpoint import Checkpoint
from runners.errors import ModelError, UntrustedError
from runners.model import Fit, Model
from runners.priors import Categorical, Direction, Distribution, Ordered, Periodic, Prior
from runners.result import Result
from runners.sampler import advance, estimate_evidence
from runners.settings import Settings

__all__ = [
    "Categorical",
    "Checkpoint",
    "Direction",
    "Distribution",
    "Fit",
    "Model",
    "ModelError",
    "Ordered",
    "Periodic",
    "Prior",
    "Result",
    "Settings",
    "UntrustedError",
    "advance",
    "estimate_evidence",
    "from_bilby",
    "from_cobaya",
    "from_numpyro",
    "from_pymc",
    "from_transform",
]
