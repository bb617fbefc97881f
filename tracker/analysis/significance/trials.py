"""Fitting two models to simulated data. A trial depends on the seed and its own number alone."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from pandas import DataFrame
from threadpoolctl import threadpool_limits

from runners import Fit, ModelError
from runners.evidence.maximum import maximise_likelihood
from tracker.analysis.simulation import simulate_table
from tracker.problem import Problem
from tracker.studies.building import build_model
from tracker.studies.source import ProblemSource

Recipe = tuple[str, str, Mapping[str, Any]]
"""A hypothesis, an error model and hyperparameters."""

_LARGEST_BATCH = 100


@dataclass(frozen=True, eq=False)
class Experiment:
    """Two models of one table, in a form that can be sent to a worker."""

    source: ProblemSource
    data: DataFrame
    a: Recipe
    b: Recipe
    seed: int

    def observe(self) -> tuple[float, Fit]:
        """H_f of the data, and B's best fit. They are fitted just as a simulation is."""
        with threadpool_limits(1), redirect_stdout(sys.stderr):
            return self._fit(self._problems(), self.data, self._generator(0))

    def simulate(self, truth: Fit, count: int, jobs: int | None) -> Iterator[list[float]]:
        """H_f of `count` simulations of B at `truth`, in order and in batches."""
        size = min(count // 64 + 1, _LARGEST_BATCH)
        numbers = range(1, count + 1)
        batches = (numbers[start : start + size] for start in range(0, count, size))
        parallel = Parallel(min(jobs or cpu_count(), count), return_as="generator", batch_size=1)
        return parallel(delayed(self._trials)(truth, batch) for batch in batches)

    def _trials(self, truth: Fit, numbers: range) -> list[float]:
        gains = []
        # What a model prints must not spoil the results.
        with threadpool_limits(1), redirect_stdout(sys.stderr):
            problems = self._problems()
            null, _ = build_model(self.source.load(), self.data, *self.b)
            for number in numbers:
                rng = self._generator(number)
                try:
                    gains.append(
                        self._fit(problems, simulate_table(null, truth.parameters, rng), rng)[0]
                    )
                except ModelError as error:  # Leaving it out would bias the share.
                    raise ModelError(f"Simulation {number} failed: {error}") from error
        return gains

    def _problems(self) -> tuple[Problem, Problem]:
        """An import for each model. One for each simulation could cost far more than its fits."""
        return self.source.load(), self.source.load()

    def _fit(
        self, problems: tuple[Problem, Problem], data: DataFrame, rng: np.random.Generator
    ) -> tuple[float, Fit]:
        a, b = (
            build_model(problems[0], data, *self.a)[0],
            build_model(problems[1], data, *self.b)[0],
        )
        first, second = maximise_likelihood(a, rng), maximise_likelihood(b, rng)
        gain = a.power * (first.log_likelihood - second.log_likelihood)
        if not np.isfinite(gain):
            raise ModelError(
                f"The maxima of ln L are {first.log_likelihood} and {second.log_likelihood}, so "
                "H_f is not finite. Each model must allow the data and B's simulations."
            )
        return gain, second

    def _generator(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, number])
