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
        if match.stale and not match.done:
            name = str(match.name).removesuffix("/default").rstrip("/")
            models.setdefault(match.stale, {})[name] = None
    return [f"Changed since {listing(names)} ran: {cause}." for cause, names in models.items()]


def library_notices(runs: Iterable[RunRecord]) -> list[str]:
    """For runs that have passed their probes under the libraries that are installed now."""
    used = {pair for run in runs if not run.outdated for pair in run.versions.items()}
    changes = [
        f"{name} {then} (now {now or 'not installed'})"
        for name, then in sorted(used)
        if name not in _NOT_LIBRARIES and (now := version_of(name)) != then
    ]
    found = f"Runs were made with {listing(changes)}. Their models still give the same values."
    return [found] * bool(changes)
