PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist worksteal

.PHONY: demo test test-slow test-all check docs lock

demo: $(VENV)/.installed
	mkdir -p demo
	ln -sf ../.env demo/.env
	cd demo && ../$(BIN)/agency run "How honeybees find their way" --source ../data/honeybees --words 500

test: $(VENV)/.installed-dev
	$(PYTEST) -m 'not slow'

# Kills, crowds of processes, the other stores, the wheel, the embedded model and the heavy servers.
test-slow: $(VENV)/.installed-dev
	$(PYTEST) -m slow

test-all: test test-slow

check: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.support.help_page > docs/commands.md
	$(BIN)/python -m tests.support.graph_page > docs/graph.md

# Needs uv. The lock holds names and versions for every platform, and nothing else.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "agency needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@
