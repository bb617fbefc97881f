"""The `tracker` command."""

import io
import sys


def main() -> None:
    """Run a command. A refusal is one message on stderr and exit status 1."""
    from tracker.cli.app import build_app
    from tracker.cli.output import warn

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows a pipe cannot otherwise carry χ².
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_app()(prog_name="tracker")
    except Exception as error:
        from runners.errors import ModelError, UntrustedError
        from tracker.errors import TrackerError

        if not isinstance(error, TrackerError | ModelError | UntrustedError | OSError):
            raise
        warn(f"Error: {error}")
        sys.exit(1)
