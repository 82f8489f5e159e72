PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PM4PY = $(VENV)/pm4py/bin/python
measure = set -e; for name in $(1); do printf '\n== %s\n' $$name; $(BIN)/python -m benchmarks.$$name; done

.PHONY: demo test lint bench accuracy data broker chaos schemas

demo: $(VENV)/.run
	$(BIN)/pds-stream replay haiyan

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: data $(VENV)/.test $(VENV)/.bench $(PM4PY)
	$(call measure,reading decision_logs warm_starts bkb memory daemon console)
	$(BIN)/python -m benchmarks.xes --peer-python $(PM4PY)

accuracy: data $(VENV)/.test $(VENV)/.bench
	$(call measure,places claims tolls attention prediction wording outcomes styles maxent)

data:
	@test -d "$$PDS_DATA" || { echo "Set PDS_DATA to the folder of real data: see docs/figures.md"; exit 1; }

broker:
	$(PYTHON) deploy/broker/launch.py

chaos: $(VENV)/.test
	$(BIN)/python -m benchmarks.chaos

schemas: $(VENV)/.run
	$(BIN)/python -m pds_stream.records.schemas

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("pds-stream needs Python 3.14 or later" if sys.version_info < (3, 14) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: $(VENV)/.run
	$(INSTALL) --editable '.[$*]'
	@touch $@

# pm4py is AGPL and only a peer, so it gets an environment of its own.
$(PM4PY): | $(BIN)/python
	$(PYTHON) -m venv $(VENV)/pm4py
	$@ -m pip install --quiet pm4py==2.7.23.11
