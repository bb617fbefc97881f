PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint benchmarks

demo: .venv/.installed
	$(BIN)/tracker run quasar

test: .venv/.installed
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not slow"

test-slow: .venv/.installed
	$(BIN)/pytest -n auto --maxprocesses 4 -m slow

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.peers

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
