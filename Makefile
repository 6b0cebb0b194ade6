PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps

.PHONY: run test lint pins tiny-model embedding-model vendor messages

# make run ARGS="--port 8001"
run: .venv/.installed
	@exec $(BIN)/skillhub serve $(ARGS)

# The whole suite, once in each mode that this machine has the programs for.
# make test MODES=team ARGS="tests/apps -x"
MODES ?= embedded $(if $(shell command -v redis-server),$(if $(shell command -v initdb)$(wildcard /usr/lib/postgresql/*/bin/initdb),team))
test: .venv/.installed-dev
	$(BIN)/python -m tests.support.chromium
	$(BIN)/python -m compileall -q skillhub  # The tests start hundreds of processes, which may not be allowed to.
	for mode in $(MODES); do \
		TEST_MODE=$$mode $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS) || exit; \
	done

lint: export SKILLHUB_DATA_DIR = .cache/lint
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# The real model that two of the browser tests use. Needs `ollama` on PATH, to convert it.
tiny-model: .venv/.installed-dev
	$(BIN)/python -m tests.support.tiny_model

# Brings the catalogues in skillhub/locale up to date with the source, and compiles them. Needs GNU gettext.
messages: export SKILLHUB_DATA_DIR = .cache/lint
messages: .venv/.installed-dev
	$(BIN)/python -m tests.support.catalogue

# The model that the routing tests match by meaning with.
embedding-model: .venv/.installed-dev
	$(BIN)/python -m tests.support.embedding_model

vendor:
	node static/vendor/build.mjs

COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins"
pins:
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --group dev -c requirements.txt -o requirements-dev.txt

# Bytecode for every module would take 140 MiB, and most are never imported. The server's are imported here, so that
# the first start is as quick as any. If a setting stops that, `skillhub serve` will say why.
IMPORT_SERVER := import django; django.setup(); import skillhub.cli, skillhub.urls, skillhub.server.serve
.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Skillhub needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12")'
	@echo "Installing Skillhub in .venv. The first time, this takes about a minute."
	@$(PYTHON) -m venv .venv
	@$(PIP) --no-compile -r requirements.txt
	@$(PIP) -e .
	@data=$$(mktemp -d); SKILLHUB_DATA_DIR=$$data DJANGO_SETTINGS_MODULE=skillhub.settings PYTHONDONTWRITEBYTECODE= \
		$(BIN)/python -c '$(IMPORT_SERVER)' 2>/dev/null; rm -r "$$data"
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(PIP) -r requirements-dev.txt
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib  # For the tests' processes. Packages may hold files that fail.
	@touch $@
