PYTHON ?= python3
BIN := .venv/bin

DATA_FOLDER = $(or $(DATA),$(error name the folder of labelled data: DATA=...))

export JUDGE_URL JUDGE_MODEL

.PHONY: install demo test lint test-judge kafka chaos soak bench accuracy generated

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"judgewatch needs Python 3.11 or newer: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	$(BIN)/judgewatch demo $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

test: install lint
	$(BIN)/python -m tests.services.system java mvn prometheus promtool git \
		prometheus-alertmanager amtool chromium initdb curl
	$(BIN)/pytest $(ARGS)

# The judges against a real server: make test-judge JUDGE_URL=... JUDGE_MODEL=...
test-judge: install
	$(BIN)/pytest -s tests/real_judge.py

kafka: install
	$(BIN)/python -m tests.services.system java mvn
	$(BIN)/python -m tests.services.broker

chaos: install
	$(BIN)/python -m tests.services.system java mvn initdb
	$(BIN)/python -m tests.chaos $(ARGS)

soak: bench-soak

bench: bench-consumption bench-formats bench-peers bench-service-latency bench-commands \
	bench-scaling bench-pages

# bench-NAME runs bench/NAME.
bench-%: install
	$(BIN)/python -m tests.services.system java mvn
	$(BIN)/python -m bench.$(subst -,_,$*) $(ARGS)

# The peers pin versions of their own, so they get an environment of their own.
.cache/peers/installed: pyproject.toml
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/python -m pip install --quiet --editable '.[peers]'
	@touch $@

bench-peers: .cache/peers/installed
	.cache/peers/bin/python -m bench.peers.scanning
	.cache/peers/bin/python -m bench.peers.judging

# The committed rules and dashboards. A test fails when they are stale.
generated: install
	$(BIN)/python -m tests.generated

accuracy: install
	$(BIN)/python -m bench.accuracy $(DATA_FOLDER) $(ARGS)

bench-calibration: install
	$(BIN)/python -m bench.calibration $(DATA_FOLDER) $(ARGS)
