"""All that one run needs, and its identity."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from runners import Model, ModelError, Settings
from runners.fingerprint import Observed, Probe
from runners.settings import SAMPLER_VERSION, decisive
from tracker.datasets.dataset import Dataset
from tracker.hashing import by_value, digest
from tracker.studies.building import BuildError, build_model
from tracker.studies.names import ModelName
from tracker.studies.recording import Recording
from tracker.studies.source import ProblemSource

# What stands for a faulty model's: no working model matches them.
_NO_PROBE = Probe({}, [None], [None])
_NOTHING_OBSERVED = Observed.of(Model({}, lambda parameters: 0.0))


@dataclass(frozen=True, eq=False)
class RunSpecification:
    """One run. It pickles whole, with the user's source files, for a worker with no shared disk.

    Attributes:
        prior: the study's name for the hyperparameters. Names are no part of an identity.
        hyperparameters: each one that the model reads, with its value or default.
        configuration_key: the hash of data, model code, hypothesis, error model, and those
            hyperparameters that the model reads and the study changes.
        ignored: the study's hyperparameters that this model was not seen to read.
        fault: why the model cannot be computed, if it cannot. `build` then raises that, so
            the run is recorded as failed while the study's other runs go on.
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
    fault: str = ""

    @property
    def key(self) -> str:
        """The run's identity."""
        settings = by_value(decisive(asdict(self.settings)))
        method = self.settings.method
        return digest(self.configuration_key, method, SAMPLER_VERSION, settings, self.seed)

    @property
    def model_name(self) -> ModelName:
        return ModelName(self.hypothesis, self.error_model, self.prior)

    @property
    def behaviour(self) -> str:
        """Equal for two specifications made in one process whose models act alike."""
        return repr((self.probe.to_json(), self.observed.to_json()))

    def build(self) -> Model:
        if self.fault:
            raise ModelError(self.fault)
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
    tolerate: Callable[[ModelError], bool] = lambda error: False,
) -> RunSpecification:
    """Build the model once, to check it and to learn what it reads.

    A failure that is tolerated becomes the `fault`. A problem's own refusal is always raised.
    """
    recording, model = Recording(hyperparameters), None
    probe, observed, fault = _NO_PROBE, _NOTHING_OBSERVED, ""
    try:
        model, _ = build_model(source.load(), dataset.table, hypothesis, error_model, recording)
        observed = Observed.of(model)
        probe = Probe.of(model)  # This calls the likelihood, which may read more hyperparameters.
    except ModelError as error:
        if not ((model or isinstance(error, BuildError)) and tolerate(error)):
            raise
        fault = str(error)
    # Defaults are left out: the code's hash covers them, and they may be computed floats.
    changed = by_value(recording.changed)
    return RunSpecification(
        source=source,
        dataset=dataset,
        hypothesis=hypothesis,
        error_model=error_model,
        prior=prior,
        hyperparameters=dict(recording.used),
        settings=settings,
        seed=seed,
        probe=probe,
        observed=observed,
        ignored=frozenset(hyperparameters) - recording.used.keys(),
        fault=fault,
        configuration_key=digest(
            dataset.identity, source.model_hash, hypothesis, error_model, changed
        ),
    )
