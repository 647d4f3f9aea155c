PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint envs/constraints.txt

.PHONY: run test lint deep test-slurm test-soak bench

run: .venv/installed
	$(BIN)/semetric run --cores $(CORES)
	@echo "Open results/report.html. The tables are in results/tables."

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules

deep: .venv/installed
	$(INSTALL) --editable ".[deep]"

test-slurm: .venv/installed
	$(BIN)/pytest -m slurm

test-soak: .venv/installed
	$(BIN)/pytest -m soak

bench: .venv/installed .venv-peer/installed
	$(BIN)/python benchmarks/run.py $(ONLY)

.venv/installed: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable ".[dev,slurm]"
	touch $@

# metric-learn does not run beside a current scikit-learn.
.venv-peer/installed: envs/peer.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet --requirement envs/peer.txt
	touch $@
