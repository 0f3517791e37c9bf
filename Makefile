PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test bench drift docs screenshots

demo: .venv/installed
	$(BIN)/skill-studio --demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/pytest -q -n auto

bench: .venv/installed
	$(if $(SKILLS),,$(error Name a folder of skills: make bench SKILLS=FOLDER))
	$(BIN)/python -m tests.benchmarks "$(SKILLS)"

drift: .venv/installed
	$(if $(CLIENT),,$(error Name Claude Code's binary: make drift CLIENT=PATH))
	$(BIN)/python -m tests.conformance.drift "$(CLIENT)" $(if $(TREES),--trees $(TREES)) $(if $(SEED),--seed $(SEED))

docs: .venv/installed
	$(BIN)/python -m tests.manual.pages

screenshots: .venv/installed
	$(BIN)/python -m tests.screenshots

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q skill_studio
	touch $@
