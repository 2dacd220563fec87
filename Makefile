BIN := .venv/bin
READY := .venv/.ready
UV := bash scripts/uv
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=loadfile
PROTOC := $(BIN)/python -m grpc_tools.protoc

.PHONY: train test test-all lint proto constraints setup

train: $(READY)
	$(BIN)/rinkside train $(ARGS)

test: $(READY)
	$(PYTEST) $(ARGS)

test-all: $(READY)
	$(PYTEST) --all $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The C# comes from the protoc that matches its runtime, which needs Debian 12 and micromamba.
proto: $(READY)
	$(PROTOC) -Iproto --python_out=proto --pyi_out=proto rinkside_proto/link.proto
	$(PROTOC) -Ienvs --python_out=envs --pyi_out=envs rinkside_envs/replay/replay.proto
	"$$(bash .ci/install-dotnet)/bin/protoc" -Iproto --csharp_out=proto/csharp/Rinkside \
		--csharp_opt=file_extension=.g.cs,internal_access rinkside_proto/link.proto

constraints:
	$(UV) pip compile --quiet --upgrade --universal --all-extras --no-annotate \
		--custom-compile-command 'make constraints' --output-file constraints.txt pyproject.toml

setup: $(READY)

.venv/pyvenv.cfg: .python-version
	$(UV) venv --clear --seed .venv

$(READY): .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(UV) pip install --quiet --python .venv --compile-bytecode --constraints constraints.txt \
		--editable '.[dev]'
	touch $@
