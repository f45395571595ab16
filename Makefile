IS_SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name $(IS_SUPPORTED) 2>/dev/null && break; done; echo $$name)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest

.PHONY: build install settings test lint test-integration test-slow test-install test-engines test-peers bench

build: install
	$(BIN)/dbt build
	@echo "Open $${BIAS_AUDIT_DIR:-output}/report/index.html, or query $${BIAS_AUDIT_DIR:-output}/audit.duckdb."

install: .venv/.core

settings: .venv/.dev
	$(BIN)/python -m bias_audit.settings.generate

test: .venv/.dev
	BIAS_AUDIT_THREADS=1 $(PYTEST) --numprocesses 2 --dist loadfile

test-integration: .venv/.dev
	$(PYTEST) -m 'integration and not (slow or install or engines or peers)' --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python .ci/type_check.py
	BIAS_AUDIT_DIR=target/lint $(BIN)/sqlfluff lint --processes 2 models analyses tests/data

test-slow: .venv/.dev
	$(PYTEST) -m slow --capture no

test-install: .venv/.dev
	$(PYTEST) -m install --numprocesses 2

test-engines: .venv/.dev .venv/.spark .venv/.postgres
	$(PYTEST) -m engines --numprocesses 2 --dist loadgroup

test-peers: .venv/.dev
	$(PYTEST) -m peers

bench: .venv/.bench
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/.core: pyproject.toml constraints.txt
	@$(PYTHON) $(IS_SUPPORTED) 2>/dev/null || { \
		echo "Python 3.11, 3.12 or 3.13 is needed, since dbt 1.11 does not run on 3.14."; \
		echo "Install one, or name it: make PYTHON=/path/to/python3.13"; exit 1; }
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

# One stamp for each extra in pyproject.toml.
.venv/.%: .venv/.core
	$(INSTALL) '.[$*]'
	@touch $@
