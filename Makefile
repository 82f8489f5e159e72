PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PM4PY = $(VENV)/pm4py/bin/python
define measure
@printf '\n== %s\n' $(1)
@$(BIN)/python -m benchmarks.$(1) $(flags.$(1)) $(if $(QUICK),$(quick.$(1)))

endef
flags.xes = --peer-python $(PM4PY)

# QUICK=1 shows only that the benchmarks run: at these sizes their figures mean nothing.
quick.reading = --share 0.02
quick.decision_logs = helpdesk --events 500
quick.warm_starts = --episodes 300 --steps 1
quick.daemon = --share 0.05
quick.console = --reports 300
quick.xes = --copies 1
quick.features = --share 0.02
quick.prediction = helpdesk --events 500
quick.outcomes = --episodes 50 --trials 10
quick.maxent = --episodes 50 --games 10

.PHONY: demo test lint bench accuracy soak data broker chaos schemas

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
	$(foreach name,reading decision_logs warm_starts bkb daemon memory console xes features,$(call measure,$(name)))

accuracy: data $(VENV)/.test $(VENV)/.bench
	$(foreach name,places claims tolls attention prediction wording outcomes styles maxent,$(call measure,$(name)))

soak: $(VENV)/.test
	$(call measure,soak)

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
