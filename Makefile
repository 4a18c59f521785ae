# Needs only make and Python 3.11 or newer. To choose an interpreter: make demo PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint dev

demo: .venv/.installed
	$(BIN)/netbox-bot demo $(ARGS)

test: .venv/.installed-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

dev: .venv/.installed-dev

# pip is the last thing that venv writes, so an attempt that failed half-way is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("netbox-bot needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv, which takes about a minute."
	@$(INSTALL) .
	@touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv with the $* tools, which takes about a minute."
	@$(INSTALL) '.[$*]'
	@touch .venv/.installed .venv/.installed-test $@
