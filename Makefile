PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: train test lint proto setup

train: $(READY)
	$(BIN)/rinkside train $(ARGS)

test: $(READY)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proto: $(READY)
	$(BIN)/python -m grpc_tools.protoc -Iproto --python_out=proto --pyi_out=proto rinkside_proto/link.proto
	$(BIN)/python -m grpc_tools.protoc -Ienvs --python_out=envs --pyi_out=envs rinkside_envs/replay/replay.proto

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
