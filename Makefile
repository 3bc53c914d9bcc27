# Each target sets up all that it needs. ARGS goes to its command: make run ARGS="--port 9000"

PY := .venv/bin/python
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(PATH):/usr/sbin
unexport PYTHONDONTWRITEBYTECODE # or each of the tests' servers would compile all that it imports
OWN_DATABASE = $(CROUPIER_DATABASE_URL)$(findstring --database-url,$(ARGS))
QUICK_TESTS = $(addprefix tests/,fairness game mamma_mia manni third_game every_game simulator reviews api tables) \
	$(patsubst %,--ignore=tests/api/test_%.py,audit_process fair_shares snapshots time)

.PHONY: help run test test-quick lint bench faults openapi
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z-]*\): ## /make \1: /p' Makefile

run: ## serve on http://127.0.0.1:8000, with a private PostgreSQL
	@scripts/setup runtime $(if $(OWN_DATABASE),,postgres)
	@exec $(PY) -m service serve $(ARGS)

test: ## run the tests
	@scripts/setup dev postgres node nginx test-tools
	$(PY) -m pytest -n 4 --dist worksteal $(ARGS)

test-quick: ## run the tests of the rules and the API, in under 2 minutes
	@scripts/setup dev postgres
	$(PY) -m pytest -n 3 --dist worksteal $(QUICK_TESTS) $(ARGS)

lint: ## check style, types, the direction of imports, and the translations
	@scripts/setup dev node js-linters
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	.venv/bin/lint-imports
	$(PY) -m service.languages check
	npm run --silent lint

bench: ## measure speed and memory, beside boardgame.io
	@scripts/setup dev postgres node nginx
	$(PY) -m benchmarks $(ARGS)

faults: ## play on two nodes through seeded faults, and check that nothing was lost
	@scripts/setup dev postgres
	$(PY) -m tests.faults $(ARGS)

openapi: ## write openapi/openapi.json from the code, and both clients' generated files from that
	@scripts/setup dev node js-linters
	$(PY) -m service.openapi $(ARGS)
	$(PY) client/generate.py
	npm run --silent generate
