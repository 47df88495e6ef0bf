PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint

setup: .venv/ready

.venv/light: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -e .
	touch $@

.venv/neural: .venv/light
	$(BIN)/python scripts/install_torch.py
	$(BIN)/pip install --no-compile -e '.[neural]'
	touch $@

.venv/ready: .venv/neural
	$(BIN)/pip install --no-compile -e '.[neural,cluster,dev]'
	touch $@

# Only the demo's small LLM needs torch, so the rest still runs where torch has no build.
demo: .venv/light
	-$(MAKE) .venv/neural
	$(BIN)/tagwright demo

test: setup
	$(BIN)/pytest -n auto --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
