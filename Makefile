PYTHON ?= python3
BIN := .venv/bin
# Pinned here only, so that a clone gets the release that the figures were measured with.
TORCH ?= torch==2.13.0

.PHONY: setup demo test lint

setup: .venv/ready

.venv/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile '$(TORCH)' -e '.[neural,cluster,dev]'
	touch $@

demo: setup
	$(BIN)/tagwright demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
