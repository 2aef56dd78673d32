# Every target does its own set-up, inside the checkout.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet
KERNELS := setup.py $(wildcard pyx_core/*.pyx pyx_core/*.pxd pyx_core/*.pxi)

.PHONY: demo test test-python test-r test-checked lint notebooks benchmarks clean

demo: .venv/.kernels
	$(BIN)/python examples/demo.py

test: test-python test-r

test-python: .venv/.kernels .venv/.tools
	$(BIN)/python -m pytest -n auto

test-r: .venv/.kernels .venv/.tools
	scripts/with-r scripts/test-r

test-checked: .venv/.kernels .venv/.tools
	scripts/test-checked

lint: .venv/.kernels .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint pyx_core/*.pyx pyx_core/*.pxd pyx_core/*.pxi
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

notebooks: .venv/.kernels .venv/.tools
	$(INSTALL) --group notebooks
	$(BIN)/jupyter lab notebooks

benchmarks: .venv/.kernels .venv/.tools
	$(INSTALL) --group peers
	R_STACK=system scripts/with-r $(BIN)/python -m benchmarks $(TABLES)

clean:
	rm -rf .venv .r build dist demo-output *.egg-info pyx_core/*.so

.venv/.package: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --upgrade --group build
	$(INSTALL) --no-build-isolation --editable .
	touch $@

.venv/.kernels: .venv/.package $(KERNELS)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

.venv/.tools: .venv/.package
	$(INSTALL) --no-build-isolation --editable ".[all]" --group test --group lint
	touch $@
