PYTHON ?= python3
VENV ?= .venv
PAGES ?= corpora/pages
SEED ?= $(shell date +%s)
CASES ?= 1000
BIN := $(VENV)/bin
LINTED_JS := tests/front_ends/build.js tests/front_ends/apps benchmarks/race

.PHONY: front-ends reference demo test lint lint-js race products bench bench-all conformance comparisons

demo: $(VENV)/.core
	$(BIN)/wci-sim distil corpora/shop/index.html --format markdown
	$(BIN)/wci-sim run corpora/shop corpora/shop-checkout.jsonl

test: $(VENV)/.dev
	$(BIN)/pytest

# Without these builds, the tests that drive them are skipped.
front-ends:
	cd tests/front_ends && npm install --silent --no-package-lock --ignore-scripts && npm run --silent build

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

bench-all: race bench $(VENV)/.browser
	for name in tasks flow forks person reshaped features scaling fuzzer corpus; do $(BIN)/python -m benchmarks.$$name || exit; done

conformance: $(VENV)/.browser
	$(BIN)/python -m conformance $(ARGS)

# Each generated comparison with Chromium, by default with a new seed.
comparisons: $(VENV)/.browser
	for kind in "" --styles --person "--scripts events" "--scripts blocking"; do \
		$(BIN)/python -m conformance --seed $(SEED) --cases $(CASES) $$kind || exit; done

reference: $(VENV)/.dev
	$(BIN)/python docs/reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[all,dev]'
	touch $@

$(VENV)/.browser: $(VENV)/.dev
	$(BIN)/pip install --quiet --editable '.[browser]'
	touch $@

$(VENV)/.race: $(VENV)/.dev
	$(BIN)/pip install --quiet lightpanda
	touch $@

$(VENV)/.products: $(VENV)/.browser $(VENV)/.race
	$(BIN)/pip install --quiet uv
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock && touch $@

# Without npm the benchmarks still time wci_sim, and say what is missing.
benchmarks/node_modules: benchmarks/package.json
	-cd benchmarks && npm install --silent --no-package-lock && touch node_modules
