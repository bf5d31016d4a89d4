PYTHON ?= python3
BIN := .venv/bin
TEST_WORKERS ?= $$($(BIN)/python -c 'import os; print(min(8, 2 * os.process_cpu_count()))')

.PHONY: run test lint bench

run: .venv/run
	$(BIN)/dealer serve $(ARGS)

# Many tests wait on servers and clocks, so each core gets two workers.
test: .venv/dev
	$(BIN)/pytest -n $(TEST_WORKERS) --dist worksteal $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/run: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/dev: .venv/run
	$(BIN)/pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
