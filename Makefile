# make         run both papers (notebooks 01 to 05), refreshing notebooks/ and figures/
# make all     the same for every notebook
# make test    run the tests
# make bench   time worthasking beside its peers
# make lock    bring requirements.lock in line with pyproject.toml; UPGRADE=1 takes new versions

PYTHON ?= python3
BIN := .venv/bin

.PHONY: papers all test bench lock
.NOTPARALLEL:

papers: .venv/with-core
	$(BIN)/python -m worthasking.runner.publish

all: .venv/with-core
	$(BIN)/python -m worthasking.runner.publish $(sort $(wildcard notebooks/[0-9]*.ipynb))

test: .venv/with-test
	$(BIN)/python -m pytest -n auto --dist worksteal

bench: .venv/with-bench
	$(BIN)/python -m benchmarks

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet $(if $(UPGRADE),--upgrade) -o requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or later is needed: name it, as in make PYTHON=python3.12'; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv>=0.5'

# uv is several times faster than pip, but only pip follows a site's own pip configuration.
# Without compiled bytecode, a notebook's first start takes three times as long.
.venv/with-%: TARGET = -c requirements.lock -e '.$(if $(filter core,$*),,[$*])'
.venv/with-%: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode $(TARGET) || \
		$(BIN)/python -m pip install --quiet $(TARGET)
	@touch $@
