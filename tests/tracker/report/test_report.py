import re
import shutil
from pathlib import Path

import pytest

from tests.lines import STUDY, exact_log_z, write_study

MARKUP = '<script>document.title="ran"</script><img src=x onerror="document.title=1">{{7*7}}'


def test_the_report_states_the_result_and_is_logged_to_mlflow(cli, lines, tmp_path):
    from tracker.mirror.connection import connect
    from tracker.store.analyses import list_analyses
    from tracker.workspace import Workspace

    cli("sweep", "lines", "line/tight", "flat", "--vary", "slope_scale=2,3", "--no-run")
    assert cli("report", "lines").out == "lines-report.html\n"
    page = (lines / "lines-report.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == [
        *("Conclusion", "Evidence table", "Verdicts", "Prior sensitivity sweeps"),
        *("Figures", "Modes", "Diagnostics", "Provenance"),
    ]
    stated = float(re.search(r"ln B = (\S+) ± \S+ for line/tight over flat/tight", page)[1])
    expected = exact_log_z("line", "tight") - exact_log_z("flat", "tight")
    assert stated == pytest.approx(expected, abs=0.05)
    assert "depends on the error model: line under tight; flat under loose" in page
    assert "Not drawn" not in page

    workspace = Workspace.find()
    (stored,) = list_analyses(workspace.store, kind="report")
    with connect(workspace) as client:
        copy = client.download_artifacts(stored.mlflow_run_id, "report.html", str(tmp_path))
    assert Path(copy).read_text(encoding="utf-8") == page


def test_a_report_overwrites_no_other_kind_of_file(cli, lines):
    assert cli("report", "lines", "-o", "study.toml").code == 1
    assert (lines / "study.toml").read_text() == STUDY


@pytest.mark.slow
def test_a_browser_shows_it_whole_offline_with_users_text_as_text(
    cli, tmp_path, monkeypatch, require
):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "Chromium is not installed")
    study = STUDY.replace('"lines"', f"'../{MARKUP}'").replace('"line"]', '"<i>$x^$ & co"]')
    write_study(tmp_path, study.replace(', "tempered"', ""))
    monkeypatch.chdir(tmp_path)
    cli("run", "study.toml", "--jobs", 1)
    cli("note", 1, MARKUP)
    cli("note", 1, "See postgresql://ada:hunter2@db/evidence")
    cli("retract", 4, "--reason", MARKUP)
    report = tmp_path / cli("report", "study.toml").out.strip()
    assert report.parent == tmp_path

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        page = playwright.chromium.launch(executable_path=chromium, args=[offline]).new_page()
        page.set_default_timeout(120_000)
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.set_viewport_size({"width": 420, "height": 800})
        page.goto(report.as_uri())
        text = page.inner_text("body")
        widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
        assert page.title() == f"../{MARKUP}: evidence report"
        assert page.locator("script, i").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert not complaints
    assert len(widths) >= 4
    assert min(widths) > 0
    assert text.count(MARKUP) == 3
    assert "<i>$x^$ & co/tight" in text
    assert "hunter2" not in text
