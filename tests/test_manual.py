"""The examples in the manual run, and give the values that it shows."""

import re
import shutil

import pytest

from tests.manual import (
    BLOCK,
    CHECKOUT,
    require_as_shown,
    require_success,
    run_page,
    shell,
    studies_assumed,
    values_not_given,
)

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def has_examples(path):
    blocks = BLOCK.finditer(path.read_text(encoding="utf-8"))
    return any(block["info"] in ("console", "python") for block in blocks)


@pytest.mark.slow
@pytest.mark.parametrize("path", [p for p in PAGES if has_examples(p)], ids=lambda path: path.name)
def test_a_pages_examples_run(path, tmp_path, workspace_of, require):
    page = path.read_text(encoding="utf-8")
    for index, study in enumerate(studies_assumed(page)):
        if index == 0:
            shutil.copytree(workspace_of(study), tmp_path / ".tracker")
        else:
            require_success(shell(f"tracker run {study}", tmp_path), require)
    require_as_shown(page, tmp_path, require)


@pytest.mark.parametrize(
    "path", [*PAGES, *sorted(CHECKOUT.glob("docs/from/*.md"))], ids=lambda path: path.name
)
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
