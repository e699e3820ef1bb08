PYTHON ?= python3
INSTALL = .venv/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: build test lint bench gallery

build: .venv/installed
	.venv/bin/golddiff build

test: .venv/installed-dev
	.venv/bin/pytest

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/installed-dev
	.venv/bin/python -m benchmarks

gallery: build
	.venv/bin/python docs/gallery.py output/dev > docs/gallery.md

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

# The tests run two peers' scorers, which need none of the gigabytes that their packages depend on.
.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	$(INSTALL) --no-deps bfcl-eval twinkle-eval
	touch $@
