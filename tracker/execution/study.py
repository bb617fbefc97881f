"""Running a study, or a few more runs on its behalf."""

import errno
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

from tracker.errors import TrackerError
from tracker.execution.driver import Driver
from tracker.execution.estimates import slowness_notice
from tracker.execution.executors import Executor, open_executor
from tracker.execution.preview import match_study, require_problem
from tracker.execution.retry import retry
from tracker.identity.keeping import keep_runs
from tracker.identity.matching import Match, Matcher
from tracker.identity.notices import stale_notices
from tracker.identity.probing import Candidate
from tracker.inputs import hashes
from tracker.mirror.delivery import delivering
from tracker.progress import Progress
from tracker.store import membership
from tracker.store.claims import Claimant
from tracker.store.configurations import ensure_configuration, get_configuration
from tracker.store.database import Store
from tracker.store.membership import DONE, Standing, existing_runs
from tracker.store.records import RunRecord, StudyRecord
from tracker.store.studies import save_study
from tracker.studies.configuration import Configuration
from tracker.studies.names import ModelName
from tracker.studies.planning import source_of
from tracker.studies.signature import signature
from tracker.studies.specification import RunSpecification
from tracker.studies.study import Study
from tracker.workspace import Workspace

logger = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Outcome:
    """`run_ids` has an id for each run asked for, in order; `computed` has the new runs' ids."""

    workspace: Workspace
    study: StudyRecord
    run_ids: list[int]
    computed: list[int]
    failed: list[RunRecord]


def run_study(
    study: Study,
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    workspace: Workspace | None = None,
    progress: bool = True,
    keep: bool = False,
) -> Outcome:
    """Computes and stores what the study lacks. A run that fails does not stop the others.

    Args:
        jobs: how many workers. By default one for each core, or each of Dask's. With 1, the
            runs are made in this process.
        scheduler: the address of a Dask scheduler.
        workspace: by default the one that the environment names, which is created if missing.
        keep: let runs from before an edit stand, where they agree with the edited model.
    """
    require_problem(study)
    workspace, source = workspace or Workspace.locate(), source_of(study)
    with hashes.cached_in(workspace.hash_cache):
        signed = signature(study, source.model_hash)
        matcher, matches = match_study(study, source, workspace)
    with closing(open_executor(jobs, scheduler)) as executor:
        store = workspace.create().store
        matches = [matcher.ensure(store, match) for match in matches]
        kept = keep_runs(workspace, matcher, matches) if keep else {}
        record = register(workspace, matcher, matches, signed)
        membership.keep(store, record, {i: match.configuration.id for i, match in kept.items()})
        for notice in stale_notices(matches) if progress else ():
            logger.warning("%s", notice)
        keys = [study.run_keys(match.configuration) for match in matches]
        cells = list(zip(matches, keys, strict=True))
        remember = partial(_remember, store, matcher, matches)
        return _run(workspace, record, "planned", cells, executor, progress, remember)


def run_specifications(
    workspace: Workspace,
    study: StudyRecord,
    specifications: Sequence[RunSpecification],
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    progress: bool = True,
    role: str = "extra",
) -> Outcome:
    """Like `run_study`, for runs that are tracked with the study but that it does not plan."""
    with closing(open_executor(jobs, scheduler)) as executor:
        workspace.create()
        cells = [(_stored(workspace, each), {each.key: each.seed}) for each in specifications]
        return _run(workspace, study, role, cells, executor, progress, lambda _: None)


def register(
    workspace: Workspace, matcher: Matcher, matches: Sequence[Match], signed: str
) -> StudyRecord:
    study, source = matcher.study, matcher.source
    matcher.surroundings.leave_out_outputs(match.configuration for match in matches)
    matcher.remember(workspace.store, matches)
    record = save_study(
        workspace.store,
        [matcher.cell_record(match) for match in matches],
        name=study.name,
        owner=workspace.user,
        workspace=workspace.identity,
        problem=source.reference,
        model_hash=source.model_hash,
        path=str(study.path),
        signature=signed,
        settings=asdict(study.settings),
        seeds=study.seeds,
    )
    outdated = {run_id: match.configuration.id for match in matches for run_id in match.outdated}
    membership.keep(workspace.store, record, outdated)
    return record


def _remember(
    store: Store, matcher: Matcher, planned: Sequence[Match], runs: Mapping[int, RunSpecification]
) -> None:
    """A model may have read more while it ran, so its configuration is looked up again."""
    ids = {each.configuration.id for each in runs.values()}
    stored = {each: get_configuration(store, each) for each in ids}
    matches = [
        Match(
            s.dataset.name,
            s.model_name,
            stored[s.configuration.id],
            {s.key: Standing(i, "finished")},
        )
        for i, s in runs.items()
    ]
    matcher.surroundings.leave_out_outputs(each.configuration for each in (*planned, *matches))
    matcher.remember(store, matches)


def _stored(workspace: Workspace, wanted: RunSpecification) -> Match:
    store, candidate = workspace.store, Candidate(workspace.store, wanted)

    def match(stored: Configuration) -> Match:
        runs = existing_runs(store, [stored])[stored.id]
        specification = replace(wanted, configuration=stored)
        return Match(wanted.dataset.name, wanted.model_name, stored, runs, specification)

    found = ensure_configuration(
        store, wanted.configuration, lambda stored: candidate.fits(stored, match(stored).done)
    )
    return match(found)


def _run(
    workspace: Workspace,
    study: StudyRecord,
    role: str,
    cells: Sequence[tuple[Match, dict[str, int]]],
    executor: Executor,
    shown: bool,
    on_witnessed: Callable[[Mapping[int, RunSpecification]], None],
) -> Outcome:
    """`cells` have the key and seed of each run that they ask for. Two may ask for one run."""
    label = partial(_label, _varying(cells))
    run_ids: dict[str, int] = {}
    names: dict[int, tuple[str, str]] = {}
    missing: dict[str, RunSpecification] = {}
    for match, keys in cells:
        for key, seed in keys.items():
            run_id, status = match.runs.get(key, (0, "new"))
            if status == "retracted" and run_id not in names:
                advice = "is retracted, and would come out the same. Use another seed."
                logger.warning(
                    "Run %d (%s) %s", run_id, label(match.dataset, match.name, seed), advice
                )
            if run_id:
                run_ids[key] = run_id
                names.setdefault(run_id, (match.dataset, str(match.name.prior_name)))
            if status not in DONE:
                assert match.specification
                missing.setdefault(key, replace(match.specification, seed=seed))
    retry(membership.adopt, workspace.store, study, role, names)

    claimant = Claimant(workspace.user, workspace.identity, study.id, role)
    with delivering(workspace), Progress(len(missing), shown) as progress:
        progress.say(
            f"{study.name}: {len(missing)} to run, {len(run_ids.keys() - missing)} reused."
        )
        if notice := slowness_notice(list(missing.values()), executor.workers()):
            progress.say(notice)
        driver = Driver(
            workspace,
            claimant,
            executor,
            progress,
            lambda s: label(s.dataset.name, s.model_name, s.seed),
        )
        try:
            driver.run(list(missing.values()))
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            raise TrackerError(
                f"No room on the disk of {workspace.home}: {error.strerror}. Finished runs are "
                "kept: free some space, and the same command finishes the rest."
            ) from None
        finally:
            with suppress(TrackerError):  # The runs are then probed instead.
                on_witnessed(driver.witnessed)
    run_ids |= driver.run_ids
    in_order = [run_ids[key] for _, keys in cells for key in keys]
    return Outcome(workspace, study, in_order, driver.computed, driver.failed)


def _varying(cells: Sequence[tuple[Match, dict[str, int]]]) -> set[str]:
    values: dict[str, set[object]] = {
        "dataset": {match.dataset for match, _ in cells},
        "prior_name": {match.name.prior_name for match, _ in cells},
        "seed": {seed for _, keys in cells for seed in keys.values()},
    }
    return {part for part, found in values.items() if len(found) > 1}


def _label(varying: set[str], dataset: str, name: ModelName, seed: int) -> str:
    """What progress calls a run. It names the prior, dataset and seed only where these vary."""
    model = str(name if "prior_name" in varying else name._replace(prior_name=None))
    return (
        model + f" on {dataset}" * ("dataset" in varying) + f", seed {seed}" * ("seed" in varying)
    )
