PYTHON ?= python3
CORES ?= all
FLOOR_EXTRAS ?= dev,deep
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint envs/constraints.txt

.PHONY: run test lint deep test-floors test-slurm test-soak bench

run: .venv/installed
	$(BIN)/semetric run --cores $(CORES)
	@echo "Open results/report.html. The tables are in results/tables."

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules

deep: .venv/installed
	$(INSTALL) --no-compile --editable ".[deep]"

# At the lowest versions that pyproject.toml admits. TESTS names some of the tests.
# The Slurm plugin is left out, as it needs a numpy and a pandas far above the floors.
test-floors:
	$(PYTHON) -m venv .venv-floors
	.venv-floors/bin/pip install --quiet --constraint envs/floors.txt --editable ".[$(FLOOR_EXTRAS)]"
	.venv-floors/bin/pytest --numprocesses 2 --dist loadfile $(TESTS)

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
