PYTHON ?= python3
# `make test VERSIONS=lowest` uses the oldest releases that the project allows, in a venv of its own.
VERSIONS := newest
VENV := .venv$(if $(filter lowest,$(VERSIONS)),-lowest)
BIN := $(VENV)/bin
PROJECT = '.[$(patsubst run,embed,$*)]'

.PHONY: run test lint bench pictures browser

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

# The manual's pictures, or `make pictures ARGS="demo debrief"`.
pictures: $(VENV)/.has-test browser
	$(BIN)/python docs/pictures/make.py $(ARGS)

browser: $(VENV)/.has-test
	tests/install-programs $(BIN)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml requirements.txt | $(BIN)/pip
ifeq ($(VERSIONS),lowest)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--upgrade --resolution lowest-direct --editable $(PROJECT)
else
	$(BIN)/pip install --quiet --editable $(PROJECT)
endif
	touch $@
