"""Public data files: found on disk, or downloaded once, and always checked."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from tracker.errors import TrackerError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PublicFile:
    name: str
    url: str
    sha256: str
    credit: str


def fetch(file: PublicFile) -> Path:
    """The file's path in `TRACKER_DATA_DIR`. `TRACKER_OFFLINE=1` forbids downloading it."""
    import pooch

    folder = Path(os.environ.get("TRACKER_DATA_DIR") or pooch.os_cache("evidence-tracker"))
    path = folder.expanduser().absolute() / file.name
    if path.exists():
        # It may be the user's own work under the same name, so it is not replaced.
        if pooch.file_hash(str(path)) != file.sha256:
            raise TrackerError(
                f"{path} is not the published file: its SHA-256 should be {file.sha256}. "
                f"Move it away, or replace it with {file.url}"
            )
        return path
    by_hand = f"Download {file.url} and save it as {path}, or set TRACKER_DATA_DIR to its folder."
    if os.environ.get("TRACKER_OFFLINE", "") not in ("", "0"):
        raise TrackerError(f"{file.name} is not here, and TRACKER_OFFLINE is set. {by_hand}")
    log.warning(f"Downloading {file.url} to {path}. Credit: {file.credit}")
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(file.url, f"sha256:{file.sha256}", file.name, path.parent)
    except OSError as error:
        cause = type(error).__name__  # Its text may hold the password of a proxy.
        raise TrackerError(f"{file.name} could not be downloaded ({cause}). {by_hand}") from error
    except ValueError as error:
        raise TrackerError(
            f"The download of {file.name} has the wrong SHA-256, and was not kept. {by_hand}"
        ) from error
    return path
