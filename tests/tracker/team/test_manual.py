"""Runs the commands of docs/teams.md: TLS, accounts, a teammate, backup and restore."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.servers import Postgres, free_port

PAGE = Path(__file__).parents[3] / "docs" / "teams.md"
DATABASE, ADMIN, MLFLOW = "it's-a-database-pw", "the-admin-password", "an-mlflow-password"

WAIT = "until [ -s settings.txt ]; do kill -0 $(cat serve.pid); sleep 0.2; done"
SIGN_UP = f"""{shlex.quote(sys.executable)} -c "
import requests
requests.post(
    'https://$SERVER:$PORT/api/2.0/mlflow/users/create', verify='cert.pem',
    auth=('admin', '{ADMIN}'), json=dict(username='teammate', password='{MLFLOW}'),
).raise_for_status()"
"""


def blocks(heading):
    sections = re.split(r"^##+ (.*)\n", PAGE.read_text(), flags=re.MULTILINE)
    text = sections[sections.index(heading) + 1]
    return re.findall(r"```sh\n(.*?)```", text, flags=re.DOTALL)


def typing(commands, *lines):
    return f"{{\n{commands}\n}} < <(printf '%s\\n' {shlex.join(lines)})"


@pytest.fixture
def home(require):
    """A folder, with the programs on its PATH. PostgreSQL's server refuses to run as root."""
    require(Postgres.programs(), "PostgreSQL is not installed")
    require(shutil.which("openssl") and sys.platform == "linux", "needs Linux and OpenSSL")
    home = Path(tempfile.mkdtemp(prefix="team-"))
    home.chmod(0o755)
    (home / "bin").mkdir()
    for name in ("initdb", "pg_ctl") if os.geteuid() == 0 else ():
        program = Postgres.programs() / name
        script = f'#!/bin/sh\nchown -R nobody .\nexec setpriv --reuid nobody {program} "$@"\n'
        (home / "bin" / name).write_text(script)
        (home / "bin" / name).chmod(0o755)
    yield home
    for name, stop in (("serve.pid", signal.SIGKILL), ("postmaster.pid", signal.SIGQUIT)):
        for path in home.rglob(name):
            with suppress(ProcessLookupError):
                os.kill(int(path.read_text().split()[0]), stop)
    shutil.rmtree(home, ignore_errors=True)


@pytest.mark.slow
def test_the_page_takes_a_team_from_nothing_to_a_restored_history(home):
    (start,), (join, first_study) = blocks("Start"), blocks("Join")
    restore, check = blocks("Restore")
    database = [*blocks("TLS"), typing(*blocks("PostgreSQL"), DATABASE, DATABASE)]
    join = typing(join, DATABASE, MLFLOW)
    script = [
        *blocks("Names"),
        f"PGPORT={free_port()} PORT={free_port()}",
        *database,
        *("(", typing(*blocks("MLflow"), ADMIN), start, ")", WAIT, SIGN_UP),
        *("(", join, first_study, *blocks("Use a teammate's runs"), *blocks("Move a study"), ")"),
        *blocks("Back up"),
        "rm serve.pid; pg_ctl stop -D postgres; mkdir ~/new; cd ~/new",
        *database,
        "cp ~/team/tracker.dump ~/team/mlflow.tar .",
        *(restore, start, WAIT, join, "rm -rf ~/.cache; cd ~/elsewhere", check),
    ]
    path = [home / "bin", Postgres.programs(), Path(sys.executable).parent, os.environ["PATH"]]
    own = {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    own |= {"PATH": os.pathsep.join(map(str, path))}
    if os.geteuid() == 0:
        own["PGUSER"] = "nobody"
    with (home / "output").open("w") as output:
        done = subprocess.run(
            ["bash", "-ec", "\n".join(script)],
            cwd=home,
            env=os.environ | own,
            stdout=output,
            stderr=output,
            start_new_session=True,  # With no terminal, passwords are read from stdin.
        )
    logs = [home / "output", *home.rglob("serve.log"), *home.rglob("settings.txt")]
    said = "".join(log.read_text() for log in logs)
    assert done.returncode == 0, said[-4000:]
    assert "new runs: 0, already here: 6" in said
    assert "Delivered 0 to MLflow, which already had 7." in said
    assert re.search(r"Checked \d\d files: none is damaged or missing", said)
    assert "wait on disk" not in said
    assert not any(password in said for password in (DATABASE, ADMIN, MLFLOW))
