# Tests, lint and benchmarks. `make lint/FILE` checks one C or JavaScript file.
files = $(shell find $(wildcard $(FOLDERS) $(SHIPPED) include python tests bench tools packaging) -type f $(1) | sort)
LINTED := $(call files,\( -name '*.[ch]' -o -name '*.js' \))
scripts = $(shell grep -lE '^#!.*\b($(1))$$' .ci/run $(call files,-perm -u+x ! -name '*.py'))
PYTHON = $(call files,-name '*.py') $(call scripts,python3)
SHELL_SCRIPTS = $(call scripts,bash|sh) packaging/study.sbatch packaging/situ.bash

.PHONY: test limits coverage reference lint lint-all lint-python lint-shell lint-page bench

THREADS_CHECKED = BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread'

test:
	@tools/packages install build run python deb test
	@$(MAKE) $(AGAIN) programs
	@$(MAKE) $(AGAIN) $(SANITIZED) programs
	@$(MAKE) $(AGAIN) $(THREADS_CHECKED) $(BUILD)/threads/tests/api/threads_test
	@tests/run-tests $(BUILD) $(BUILD)/sanitize $(BUILD)/threads

limits:
	@tools/packages install build run test
	@$(MAKE) $(AGAIN) all
	@SITU=$(BUILD)/situ python3 tests/limits/limits_test.py --costly

# The counts are reported even if a test fails.
COVERED = $(BUILD)/coverage
coverage:
	@tools/packages install build run python deb test coverage
	@$(MAKE) $(AGAIN) BUILD=$(COVERED) CFLAGS='-O0 -g --coverage' WERROR= programs
	@find $(COVERED) -name '*.gcda' -delete
	@tests/run-tests $(COVERED); status=$$?; \
		gcovr --root . $(FOLDERS:%=--filter %/) --sort-uncovered --print-summary --output $(COVERED)/lines.txt $(COVERED) && \
		echo "The lines that never ran are in $(COVERED)/lines.txt" && exit $$status

reference: all
	python3 tools/reference.py $(BUILD)/situ .

lint:
	@tools/packages install build python lint
	@$(MAKE) $(AGAIN) --keep-going --output-sync lint-all

lint-all: lint-python lint-shell lint-page $(LINTED:%=lint/%)

lint-python:
	@flake8 --max-line-length 150 $(PYTHON)
	@mypy --config-file tools/mypy.ini --cache-dir $(BUILD)/mypy --no-error-summary $(filter-out %_test.py,$(PYTHON))

lint-shell:
	@shellcheck $(sort $(SHELL_SCRIPTS))

lint-page:
	@tsc --project tools/tsconfig.json
	@tsc --project tools/tsconfig.serve.json

lint/%.h: FORCE
	@clang-format --dry-run --Werror $*.h

lint/%.c: FORCE | $(EMBEDDED)
	@clang-format --dry-run --Werror $*.c
	@clang-tidy --quiet $*.c -- $(LANGUAGE) -fno-caret-diagnostics

lint/%.js: FORCE
	@NODE_PATH=/usr/share/nodejs eslint --no-eslintrc --config tools/eslintrc.json --format unix $*.js

bench:
	@tools/packages install build run python bench
	@$(MAKE) $(AGAIN) all
	@status=0; for script in bench/*.py; do \
		if [ -x $$script ]; then echo "$$script"; $$script $(BUILD)/situ || status=1; fi; \
	done; exit $$status
