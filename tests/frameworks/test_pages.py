"""The manual's pages for people who come from other tools."""

import pytest

from tests.manual import CHECKOUT, require_as_shown


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("docs/from/*.md")), ids=lambda p: p.name)
def test_a_pages_examples_run(path, tmp_path, require):
    require_as_shown(path.read_text(encoding="utf-8"), tmp_path, require)
