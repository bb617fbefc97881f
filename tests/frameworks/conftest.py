"""Tests against other tools' real packages, which `make test-frameworks` installs."""

import os
from pathlib import Path

import pytest

RESULTS = Path(os.environ.get("TRACKER_RESULTS_DIR", "")).resolve()


@pytest.fixture
def public_result(require):
    """`public_result(name)` is the path of a result that another sampler wrote."""

    def find(name):
        require((RESULTS / name).exists(), f"{name} is not in TRACKER_RESULTS_DIR")
        return RESULTS / name

    return find


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
