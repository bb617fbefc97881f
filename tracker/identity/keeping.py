"""Runs that a user asks to keep after an edit. Their word is tested, though it cannot be proved."""

import logging
from collections.abc import Collection
from dataclasses import replace

from runners import ModelError
from runners.fingerprint import PosteriorProbe
from tracker.identity.matching import Match, Matcher
from tracker.identity.probing import Candidate
from tracker.mirror.loading import load_chain
from tracker.store import inputs
from tracker.store.configurations import get_configuration
from tracker.store.membership import DONE, Standing
from tracker.store.records import RunRecord
from tracker.store.runs import RunFilter, list_runs
from tracker.workspace import Workspace

log = logging.getLogger(__name__)

DRAWS = 400


def keep_runs(
    workspace: Workspace, matcher: Matcher, matches: Collection[Match]
) -> dict[int, Match]:
    """Gives each cell the study's earlier runs that agree with its model. Nothing is stored.

    Returns:
        By id, each kept run's cell.
    """
    if matcher.record is None:
        return {}
    where = RunFilter(study_ids=[matcher.record.id], status="finished")
    history = [
        run for run in list_runs(workspace.store, where) if run.role in ("planned", "former")
    ]
    kept: dict[int, Match] = {}
    for match in matches:
        if match.specification is None or match.specification.failure:
            continue
        candidate = Candidate(workspace.store, match.specification)
        for key, run in _earlier_runs(matcher, match, history).items():
            if key in match.runs and match.runs[key].status in DONE:
                continue
            # A run can stand for one configuration, which two cells may share.
            is_free = kept.get(run.id, match).configuration.key == match.configuration.key
            if is_free and _agrees(workspace, candidate, run):
                match.runs, kept[run.id] = match.runs | {key: Standing(run.id, "finished")}, match
                read = inputs.unlisted(candidate.built.inputs(), match.configuration.inputs)
                known = match.configuration.inputs | read
                match.configuration = replace(match.configuration, inputs=known)
            else:
                log.warning("Run %d cannot be kept: %s now gives other values.", run.id, match.name)
    return kept


def _earlier_runs(matcher: Matcher, match: Match, history: list[RunRecord]) -> dict[str, RunRecord]:
    """For each key that the cell asks for, its run before the edit."""
    last = matcher.last.get((match.dataset, match.name))
    before = last.configuration.id if last else None
    named = [
        run
        for run in history
        if (run.dataset, run.hypothesis, run.error_model, run.prior_name)
        == (match.dataset, *match.name)
    ]
    shown = [run for run in history if before and before in (run.configuration_id, run.kept_for)]
    wanted, found = matcher.study.run_keys(match.configuration), {}
    for run in reversed(shown or named):
        key = match.configuration.run_key(run.settings, run.seed)
        if key in wanted and not run.outdated:
            found[key] = run
    return found


def _agrees(workspace: Workspace, candidate: Candidate, run: RunRecord) -> bool:
    stored = inputs.posterior_probe(workspace.store, run.id)
    try:
        return bool(
            stored
            and candidate.acts_like(get_configuration(workspace.store, run.configuration_id))
            and (probe := PosteriorProbe.from_json(stored)).matches(candidate.built.model)
            and probe.matches_at(candidate.built.model, load_chain(workspace, run).pool, DRAWS)
        )
    except ModelError:
        return False
