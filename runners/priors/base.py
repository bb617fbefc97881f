"""What the sampler asks of a prior."""

from abc import ABC, abstractmethod

from runners.arrays import Array


class Prior(ABC):
    """A proper, normalised distribution of `dimension` parameters.

    The sampler works in coordinates z in which every prior is standard normal. There nothing
    is bounded, and no posterior has tails heavier than a normal's.
    """

    dimension = 1
    discrete = False

    @abstractmethod
    def transform(self, z: Array) -> Array:
        """Standard normal coordinates to parameter values; both have shape (n, dimension)."""

    @abstractmethod
    def log_density(self, values: Array) -> Array:
        """ln density, or ln probability, at values of shape (n, dimension); −inf outside."""
