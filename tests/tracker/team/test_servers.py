"""`serve` and `ui`, as real processes on loopback."""

import json
import shutil
import socket
import subprocess
import zipfile
from urllib.parse import quote

import psutil
import pytest
import requests

from tests.lines import edit, exact_log_bayes_factor, write_study
from tests.mlflow_server import Person
from tests.servers import Postgres
from tracker.team.serve import ADMIN_PASSWORD

PASSWORD = "an-admin-password"
SWEEP = ("sweep", "lines", "line/tight", "flat/tight", "--vary", "slope_scale=3", "-f", "json")


@pytest.mark.parametrize(
    ("options", "password", "message"),
    [
        # The port is busy, so that a broken guard could still not open a server to the network.
        (["--host", "0.0.0.0"], None, "no default password"),
        (["--url", "https://lab.example.org"], None, "no default password"),
        (["--host", "0.0.0.0"], "", "no default password"),
        ([], "shortpw", "too short"),
        (["--url", "https://me:shortpw@lab.example.org"], PASSWORD, "must look like"),
        (["--url", "https://localhost:port"], None, "must look like"),
        (["--tls-cert", "none.pem", "--tls-key", "none.pem"], None, "Cannot use the certificate"),
        ([], None, "already in use"),
    ],
)
def test_serve_refuses_at_once(cli, options, password, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(ADMIN_PASSWORD, raising=False)
    if password is not None:
        monkeypatch.setenv(ADMIN_PASSWORD, password)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        refused = cli("serve", "--port", busy.getsockname()[1], *options)
    assert refused.code == 1 and message in " ".join(refused.err.split())
    assert "shortpw" not in refused.err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_teammate_needs_only_the_two_addresses_and_no_password_is_kept(postgres, tmp_path):
    database = {"TRACKER_DATABASE_URL": postgres.new_database()}
    admin = Person(tmp_path / "admin", database | {ADMIN_PASSWORD: PASSWORD})
    with admin.serving("serve", "--port", 0) as server:
        api = f"{server.url}/api/2.0/mlflow/experiments/get?experiment_id=0"
        assert requests.get(api).status_code == 401
        assert requests.get(api, auth=("admin", "password1234")).status_code == 401
        stranger = {"Host": "elsewhere.example.org"}
        assert requests.get(api, auth=("admin", PASSWORD), headers=stranger).status_code == 403
        login = server.url.replace("://", f"://admin:{PASSWORD}@")
        ada = Person(tmp_path / "ada", database | {"MLFLOW_TRACKING_URI": server.url})
        write_study(ada.folder)
        edit(ada.folder / "study.toml", '["tight", "loose", "tempered"]', '["tight"]')
        assert "refuses the login" in " ".join(
            ada.tracker("run", "study.toml", "-j", 1).stderr.split()
        )
        ada.settings["MLFLOW_TRACKING_URI"] = login
        assert "Delivered 2" in ada.tracker("sync").stdout

        ben = Person(tmp_path / "ben", dict(ada.settings))
        ben.tracker("plot", "lines", "traces", "line/tight")
        assert "--model-file" in ben.tracker(*SWEEP, status=1).stderr
        shutil.copy(ada.folder / "models.py", ben.folder / "mine.py")
        (point,) = json.loads(ben.tracker(*SWEEP, "--model-file", "mine.py").stdout)
        exact = exact_log_bayes_factor("tight")
        assert point["log_bayes_factor"] == pytest.approx(exact, abs=4 * point["error"])
        ben.tracker("report", "lines", "--model-file", "mine.py")
        ben.tracker("export", "lines")
        assert ben.tracker("ui").stdout.startswith(f"{server.url}/#/experiments/1/runs?")
        assert not (ben.folder / ".tracker").exists()
    # The server is gone, and the chains were kept.
    assert "wait on disk" in " ".join(ben.tracker(*SWEEP, "--model-file", "mine.py").stderr.split())

    del admin.settings[ADMIN_PASSWORD]
    with admin.serving("serve", "--port", 0) as server:
        assert requests.get(server.url).status_code == 401

    with zipfile.ZipFile(ben.folder / "lines.zip") as archive:
        kept = [archive.read("rows.json"), (admin.said + ada.said + ben.said).encode()]
    kept += [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    dump = [Postgres.programs() / "pg_dump", database["TRACKER_DATABASE_URL"]]
    kept.append(subprocess.run(dump, capture_output=True, check=True).stdout)
    for secret in (PASSWORD, Postgres.PASSWORD, quote(Postgres.PASSWORD, safe="")):
        assert not any(secret.encode() in content for content in kept)


@pytest.mark.slow
def test_the_link_opens_on_the_runs_and_a_moved_workspace_shows_their_files(lines, require):
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    person = Person(lines.rename(lines.with_name("renamed 100% é")))
    with person.serving("ui", "--port", 0) as server, sync_playwright() as playwright:
        root = server.url.partition("/#")[0]
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=chromium, args=[offline]).new_page()
        page.set_viewport_size({"width": 1800, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(server.url)
        page.get_by_role("columnheader", name="log_z_error").first.wait_for()
        page.get_by_text("line/tight · points · seed 1").first.click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("diagnostics.png").first.click()
        page.wait_for_function("[...document.images].some(image => image.naturalWidth == 990)")
        expect(page.get_by_text("chain.nc").first).to_be_visible()

        assistant = f"{root}/ajax-api/3.0/mlflow/assistant/config"
        assert requests.get(assistant).status_code == 404
        process = psutil.Process(server.pid)
        assert {c.laddr.ip for c in process.net_connections()} == {"127.0.0.1"}
        assert not process.children()
