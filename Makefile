PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench accuracy broker chaos schemas

demo: $(VENV)/.run
	$(BIN)/pds-stream replay haiyan

test: lint
	$(BIN)/pytest

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

broker:
	$(PYTHON) deploy/broker/launch.py

chaos: $(VENV)/.test
	$(BIN)/python -m benchmarks.chaos

schemas: $(VENV)/.run
	$(BIN)/python -m pds_stream.records.schemas

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit("pds-stream needs Python 3.11 or later" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: $(VENV)/.run
	$(INSTALL) --editable '.[$*]'
	@touch $@
