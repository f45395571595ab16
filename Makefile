PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest

.PHONY: build install test lint test-slow test-install test-engines bench

build: install
	$(BIN)/dbt build
	@echo "Open $${BIAS_AUDIT_DIR:-output}/report/index.html, or query $${BIAS_AUDIT_DIR:-output}/audit.duckdb."

install: .venv/.core

test: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python .ci/type_check.py
	BIAS_AUDIT_DIR=target/lint $(BIN)/sqlfluff lint models analyses tests/data

test-slow: .venv/.dev
	$(PYTEST) -m slow --capture no

test-install: .venv/.dev
	$(PYTEST) -m install --numprocesses 2

test-engines: .venv/.dev .venv/.spark .venv/.postgres
	$(PYTEST) -m engines

bench: .venv/.bench
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/.core: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

# One stamp for each extra in pyproject.toml.
.venv/.%: .venv/.core
	$(INSTALL) '.[$*]'
	@touch $@
