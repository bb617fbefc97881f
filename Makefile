PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-exhaustive test-frameworks lint benchmarks

demo: .venv/.installed
	$(BIN)/tracker demo --full
	@echo 'To have the tracker command: source $(BIN)/activate'

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not slow"

test-slow: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 -m "slow and not exhaustive"

test-exhaustive: .venv/.installed-dev
	$(BIN)/pytest -m exhaustive

test-frameworks: .venv-frameworks/.installed
	.venv-frameworks/bin/pytest -n auto --maxprocesses 4 tests/frameworks

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.peers

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Apart from .venv, as these packages hold NumPy and pandas back.
.venv-frameworks/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/python -m pip install --quiet --editable ".[frameworks]"
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
