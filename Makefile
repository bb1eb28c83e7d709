# Each target sets up .venv first if it has to.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The tests need only the CPU build.
TORCH ?= torch==2.13.0

.PHONY: demo test test-model slow examples installs lint bench

demo: $(VENV)/.base
	$(BIN)/liarsarena run

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto

# LIARSARENA_TEST_MODEL names a chat server on loopback. One test at a time, since the model needs the cores.
test-model: $(VENV)/.dev
	$(BIN)/pytest tests/llm/test_real_model.py

slow: $(VENV)/.dev examples installs
	LIARSARENA_SLOW=1 $(BIN)/pytest --numprocesses auto

examples:
	PYTHON=$(PYTHON) EXAMPLE_VENVS=$(abspath $(VENV))/examples examples/run_all

# Installs the last commit. OLDEST_PYTHON and NEWEST_PYTHON name other interpreters than this one.
installs: $(VENV)/.dev
	$(INSTALL) uv
	$(BIN)/pytest tests/installs.py

# mypy cannot follow the folders' mapping into one package, so it checks an installed copy.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(INSTALL) --no-deps --no-build-isolation --no-compile --target build/typed .
	cd build/typed && $(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p liarsarena

bench: $(VENV)/.peers
	$(BIN)/pytest benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --no-compile $(TORCH)
	$(INSTALL) --editable '.[dev,ray,magic,train]' --requirement examples/requirements/maskable_ppo.txt
	touch $@ $(VENV)/.base

$(VENV)/.peers: benchmarks/requirements.txt $(VENV)/.dev
	$(INSTALL) --requirement benchmarks/requirements.txt
	touch $@
