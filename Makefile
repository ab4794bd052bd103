PYTHON ?= python3
BIN := .venv/bin
# Which benchmarks to run, as in: make bench ONLY="kernel loading"
ONLY ?=

.PHONY: run test test-lowest bench docs clean

run: .venv/.core
	$(BIN)/simaudit dataset-sim sample_data/iris.csv
	$(BIN)/simaudit audit sample_data/orders_messy.csv

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -rfEs -n auto --maxprocesses 4

# The same tests, on the oldest version of each dependency that pyproject.toml allows.
# The command reference is left out, because it follows the layout of the newest Typer's help.
test-lowest: .venv-lowest/.installed
	.venv-lowest/bin/pytest -q -n auto --maxprocesses 4 -k "not test_the_command_reference_is_current"

# A real install, with compiled bytecode, because start-up is one of the things measured.
bench: .venv-bench/.installed .venv-alibi/.installed .venv-popmon/.installed .venv-splink/.installed
	.venv-bench/bin/pip install -q --no-deps --force-reinstall .
	ALIBI_PYTHON=$(CURDIR)/.venv-alibi/bin/python POPMON_PYTHON=$(CURDIR)/.venv-popmon/bin/python \
		SPLINK_PYTHON=$(CURDIR)/.venv-splink/bin/python .venv-bench/bin/python benchmarks/run.py $(ONLY)

docs: .venv/.core
	$(BIN)/python docs/make_reference.py

clean:
	rm -rf .venv .venv-lowest .venv-bench .venv-alibi .venv-popmon .venv-splink .servers .servers-cache dist benchmarks/out

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.test: .venv/.core
	$(BIN)/pip install -q -e ".[test]"
	touch $@

.venv-lowest/.installed: pyproject.toml tests/lowest_bounds.py
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python tests/lowest_bounds.py > .venv-lowest/pins.txt
	.venv-lowest/bin/pip install -q -r .venv-lowest/pins.txt -e ".[test]"
	touch $@

.venv-bench/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q ".[bench,dask,delta,postgres]"
	touch $@

# alibi-detect pins older versions of NumPy and pandas than simaudit needs.
.venv-alibi/.installed:
	$(PYTHON) -m venv .venv-alibi
	.venv-alibi/bin/pip install -q alibi-detect
	touch $@

# So does popmon.
.venv-popmon/.installed:
	$(PYTHON) -m venv .venv-popmon
	.venv-popmon/bin/pip install -q popmon "pandas<3" pyarrow
	touch $@

.venv-splink/.installed:
	$(PYTHON) -m venv .venv-splink
	.venv-splink/bin/pip install -q "splink<5" "pandas<3" pyarrow
	touch $@
