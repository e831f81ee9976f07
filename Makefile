PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo teach test lint

demo: .venv/installed
	@mkdir -p $(DEMO)
	$(BIN)/textcat train corpora/sample -m $(DEMO)/model.textcat
	$(BIN)/textcat classify corpora/stories/wheat.txt -m $(DEMO)/model.textcat --top 3 --explain
	$(BIN)/textcat label corpora/stories -m $(DEMO)/model.textcat -o $(DEMO)/labels.csv
	@echo "The sample is model-written and model-labelled: its figures say nothing about quality."
	@echo
	@echo "Next, label 170 untagged messages in your browser while a model learns. Run 'make teach',"
	@echo "which installs the serve extra and starts:"
	@echo "    textcat teach corpora/inbox.csv --topics corpora/inbox-topics.txt"

teach: .venv/installed-serve
	@mkdir -p $(DEMO)
	$(BIN)/textcat teach corpora/inbox.csv --topics corpora/inbox-topics.txt \
		--answers $(DEMO)/answers.jsonl -m $(DEMO)/inbox.textcat

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[$*]'
	@touch $@
