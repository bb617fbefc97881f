"""All that one run needs, and its identity."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from runners import Model, Settings
from runners.fingerprint import Observed, Probe
from runners.settings import SAMPLER_VERSION
from tracker.datasets.dataset import Dataset
from tracker.hashing import by_value, digest
from tracker.studies.building import build_model
from tracker.studies.names import ModelName
from tracker.studies.recording import Recording
from tracker.studies.source import ProblemSource


@dataclass(frozen=True, eq=False)
class RunSpecification:
    """One run. It pickles whole, with the user's source files, for a worker with no shared disk.

    Attributes:
        prior: the study's name for the hyperparameters. Names are no part of an identity.
        hyperparameters: each one that the model reads, with its value or default.
        configuration_key: the hash of data, model code, hypothesis, error model, and those
            hyperparameters that the model reads and the study changes.
        ignored: the study's hyperparameters that this model was not seen to read.
    """

    source: ProblemSource
    dataset: Dataset
    hypothesis: str
    error_model: str
    prior: str
    hyperparameters: dict[str, Any]
    settings: Settings
    seed: int
    probe: Probe
    observed: Observed
    configuration_key: str
    ignored: frozenset[str] = frozenset()

    @property
    def key(self) -> str:
        """The run's identity."""
        settings = by_value(asdict(self.settings))
        return digest(self.configuration_key, settings, SAMPLER_VERSION, self.seed)

    @property
    def model_name(self) -> ModelName:
        return ModelName(self.hypothesis, self.error_model, self.prior)

    @property
    def behaviour(self) -> str:
        """Equal for two specifications made in one process whose models act alike."""
        return repr((self.probe.to_json(), self.observed.to_json()))

    def build(self) -> Model:
        problem, prior = self.source.load(), Recording(self.hyperparameters, self.ignored)
        return build_model(problem, self.dataset.table, self.hypothesis, self.error_model, prior)[0]


def specify(
    source: ProblemSource,
    dataset: Dataset,
    hypothesis: str,
    error_model: str,
    prior: str,
    hyperparameters: Mapping[str, Any],
    settings: Settings,
    seed: int,
) -> RunSpecification:
    """Build the model once, to check it and to learn what it reads."""
    recording = Recording(hyperparameters)
    model, used = build_model(source.load(), dataset.table, hypothesis, error_model, recording)
    probe = Probe.of(model)  # This calls the likelihood, which may read more hyperparameters.
    # Defaults are left out: the code's hash covers them, and they may be computed floats.
    changed = by_value(recording.changed)
    return RunSpecification(
        source=source,
        dataset=dataset,
        hypothesis=hypothesis,
        error_model=error_model,
        prior=prior,
        hyperparameters=dict(used),
        settings=settings,
        seed=seed,
        probe=probe,
        observed=Observed.of(model),
        ignored=frozenset(hyperparameters) - used.keys(),
        configuration_key=digest(
            dataset.identity, source.model_hash, hypothesis, error_model, changed
        ),
    )
