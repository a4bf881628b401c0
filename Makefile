PYTHON ?= python3
VENV ?= .venv
PAGES ?= corpora/pages
SEED ?= $(shell date +%s)
CASES ?= 1000
BIN := $(VENV)/bin
PIP ?= $(BIN)/pip
NPM_INSTALL := npm install --silent --no-package-lock --no-audit
LINTED_JS := tests/front_ends/build.js tests/front_ends/apps benchmarks/race

.PHONY: front-ends reference demo test lint lint-js race products bench bench-all conformance comparisons

demo: $(VENV)/.core
	$(BIN)/wci-sim distil corpora/shop/index.html --format markdown
	$(BIN)/wci-sim run corpora/shop corpora/shop-checkout.jsonl

# Without cached bytecode, each process that a test starts would compile the package again.
test: $(VENV)/.dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

# Without these libraries and builds, the tests that drive them are skipped.
front-ends:
	cd tests/scripts && $(NPM_INSTALL)
	cd tests/front_ends && $(NPM_INSTALL) --ignore-scripts && npm run --silent build

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules
	npx prettier --check --log-level warn wci_sim/scripts/js wci_sim/scripts/worker wci_sim/browser/*.js
	npx oxlint --deny-warnings wci_sim $(LINTED_JS)
	npx tsc

race: $(VENV)/.race benchmarks/node_modules
	$(BIN)/python -m benchmarks.race $(ARGS)

products: $(VENV)/.products
	$(BIN)/python -m products $(ARGS)

bench: $(VENV)/.dev benchmarks/node_modules
	$(BIN)/wci-sim bench $(PAGES) --out "$$(mktemp -d)"
	$(BIN)/python -m benchmarks.doms $(PAGES)

bench-all: race bench
	for name in tasks flow forks features scaling fuzzer corpus; do $(BIN)/python -m benchmarks.$$name || exit; done

conformance: $(VENV)/.dev
	$(BIN)/python -m conformance $(ARGS)

# Each generated comparison with Chromium, by default with a new seed.
comparisons: $(VENV)/.dev
	for kind in "" --styles --person "--scripts events" "--scripts blocking"; do \
		$(BIN)/python -m conformance --seed $(SEED) --cases $(CASES) $$kind || exit; done

reference: $(VENV)/.dev
	$(BIN)/python docs/reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --editable '.[all,dev]'
	touch $@

$(VENV)/.race: $(VENV)/.dev
	$(PIP) install --quiet lightpanda
	touch $@

$(VENV)/.products: $(VENV)/.race
	$(PIP) install --quiet uv
	touch $@

node_modules: package.json
	$(NPM_INSTALL) && touch $@

# Without npm the benchmarks still time wci_sim, and say what is missing.
benchmarks/node_modules: benchmarks/package.json
	-cd benchmarks && $(NPM_INSTALL) && touch node_modules
