"""The examples in the manual run, and give the values that it shows."""

import math
import re
import shutil
from pathlib import Path

import pytest

from tests.manual import BLOCK, require_success, run_page, shell, studies_assumed

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
MEASURED = re.compile(r"([-+−]?\d+\.\d+) ± (\d+\.\d+)")


def has_examples(path):
    blocks = BLOCK.finditer(path.read_text(encoding="utf-8"))
    return any(block["info"] in ("console", "python") for block in blocks)


def values_not_given(shown, output):
    """Each `value ± error` that is shown, but is far from all that the command printed."""

    def measured(text):
        return [(float(v.replace("−", "-")), float(e)) for v, e in MEASURED.findall(text)]

    return [
        (value, error)
        for value, error in measured(shown)
        if not any(abs(value - v) <= 5 * math.hypot(error, e) for v, e in measured(output))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("path", [p for p in PAGES if has_examples(p)], ids=lambda path: path.name)
def test_a_pages_examples_run(path, tmp_path, workspace_of, require):
    page = path.read_text(encoding="utf-8")
    for index, study in enumerate(studies_assumed(page)):
        if index == 0:
            shutil.copytree(workspace_of(study), tmp_path / ".tracker")
        else:
            require_success(shell(f"tracker run {study}", tmp_path), require)
    for example in run_page(page, tmp_path):
        output = example.done.stdout + example.done.stderr
        if re.search("^Error", example.shown, re.MULTILINE):
            assert example.done.returncode, example.command
            assert "Traceback" not in output
        else:
            require_success(example.done, require)
        assert not values_not_given(example.shown, output), f"{example.command}\n{output}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_pages_links_lead_somewhere(path):
    prose = BLOCK.sub("", path.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_a_wrong_value_and_a_failing_command_are_noticed(tmp_path):
    page = '```text title="a"\n1.50 ± 0.01\n```\n'
    page += "```console\n$ cat a\n1.52 ± 0.01, 1.70 ± 0.01\n$ cat b\n```"
    good, bad = run_page(page, tmp_path)
    assert values_not_given(good.shown, good.done.stdout) == [(1.7, 0.01)]
    assert (good.done.returncode, bad.done.returncode) == (0, 1)
