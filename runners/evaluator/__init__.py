"""The only caller of a likelihood: it checks every value, counts the calls and journals them."""

from runners.evaluator.calls import log_likelihood, pointwise_log_likelihood
from runners.evaluator.latent import Evaluator

__all__ = ["Evaluator", "log_likelihood", "pointwise_log_likelihood"]
