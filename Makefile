PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint benchmarks

demo: .venv/.installed
	$(BIN)/tracker demo --full
	@echo 'To have the tracker command: source $(BIN)/activate'

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not slow"

test-slow: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 -m slow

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

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
