"""What a check has found, in words."""

from collections.abc import Iterable

from tracker.identity.matching import Match
from tracker.inputs.libraries import version_of
from tracker.queries.remarks import listing
from tracker.store.records import OUR_ORIGIN, RunRecord

_NOT_LIBRARIES = (OUR_ORIGIN, "python", "platform")


def stale_notices(matches: Iterable[Match]) -> list[str]:
    models: dict[str, dict[str, None]] = {}
    for match in matches:
        if match.stale and not (
            match.done or (match.specification and match.specification.failure)
        ):
            name = str(match.name).removesuffix("/default").rstrip("/")
            models.setdefault(match.stale, {})[name] = None
    return [f"Changed since {listing(names)} ran: {cause}." for cause, names in models.items()]


def failure_notices(matches: Iterable[Match]) -> list[str]:
    """For runs that could not be probed, as when the model opens a file by a relative path."""
    failures = (m.specification.failure for m in matches if m.specification and m.stale)
    return [
        f"A model could not be checked here. {failure}"
        for failure in dict.fromkeys(failures)
        if failure
    ]


def library_notices(runs: Iterable[RunRecord]) -> list[str]:
    """For runs that have passed their probes under the libraries that are installed now."""
    changes = changed_libraries(runs)
    found = f"Runs were made with {listing(changes)}. Their models still give the same values."
    return [found] * bool(changes)


def changed_libraries(runs: Iterable[RunRecord]) -> list[str]:
    used = {pair for run in runs if run.current for pair in run.versions.items()}
    return [
        f"{name} {then} (now {now or 'not installed'})"
        for name, then in sorted(used)
        if name not in _NOT_LIBRARIES and (now := version_of(name)) != then
    ]
