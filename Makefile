PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test lint bench browser

# Opens the demo, or `make run STUDY=path/to/study`.
run: $(VENV)/.has-run
	$(BIN)/eraca serve $(STUDY)

test: $(VENV)/.has-test browser
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every benchmark, or `make bench ARGS="binning explore"`.
bench: $(VENV)/.has-bench browser
	$(BIN)/python -m benchmarks $(ARGS)

browser: $(VENV)/.has-test
	tests/install-programs $(BIN)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(if $(filter-out run,$*),[$*])'
	touch $@
