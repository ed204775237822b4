NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do \
	$$python $(NEW_ENOUGH) 2>/dev/null && echo $$python && break; done)
VENV := .venv
BIN := $(VENV)/bin
# An older pip writes a `vibelink` that imports `re`, which adds half to a quick command's time.
PIP := pip==26.3.1
PARSERS := tests/terminal tests/adapters tests/config/test_settings.py tests/hooks/test_editors.py \
	tests/agents/test_program_status.py tests/agents/test_transcripts.py
# Installing compiles these, which takes about a minute.
EMULATOR := $(wildcard vibelink_tui/terminal/*.py)

.PHONY: run demo test test-parsers test-uncompiled lint check test-agents soak bench screenshots clean

run: $(VENV)/.run  ## Open VibeLink
	@$(BIN)/vibelink

demo: $(VENV)/.run  ## See the whole loop, with scripted agents
	@$(BIN)/vibelink demo

test: $(VENV)/.dev  ## Everything but the real agents and the long runs
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

# `re` and `tomllib` differ between Pythons: make test-parsers PYTHON=python3.14 VENV=.tools/3.14
test-parsers: $(VENV)/.dev  ## Only what parses files and terminal bytes
	$(BIN)/pytest -n auto --dist worksteal $(PARSERS) $(ARGS)

test-uncompiled: $(VENV)/.dev  ## The emulator as it runs where there is no C compiler
	VIBELINK_PLAIN_PYTHON=1 $(BIN)/pytest -n auto --dist worksteal tests/terminal $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m scripts.check_javascript

check: lint test test-uncompiled

test-agents: $(VENV)/.dev  ## Real, pinned agents against a mock model, with no network
	$(BIN)/python -m scripts.install_agents
	scripts/loopback_only.sh $(BIN)/pytest -m real_agent $(ARGS)

soak: $(VENV)/.dev  ## Crashes, load and leaks: about twenty minutes
	$(BIN)/pytest -m soak $(ARGS)

bench: $(VENV)/.dev  ## Speed, beside tmux and other peers
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: $(VENV)/.dev
	$(BIN)/python -m scripts.screenshots

clean:
	rm -rf $(VENV) .tools dist

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "VibeLink needs Python 3.11 or newer: make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(VENV) && $@ -m pip install --quiet $(PIP) || { rm -rf $(VENV); exit 1; }

$(VENV)/.run: pyproject.toml $(EMULATOR) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml $(EMULATOR) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.run
