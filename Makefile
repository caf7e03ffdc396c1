# SPDX-License-Identifier: GPL-2.0-or-later
# Tasks. Makefile.perf builds the program; each folder's *.mk adds tasks of its own.

O ?= build
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
BUILD = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) \
	-f Makefile.perf O=$(O)

# Installs those of the packages $(1) that are missing.
define install_packages
@missing=$$(for package in $(1); do \
	dpkg-query -W -f '$${Status}\n' "$$package" 2>/dev/null | grep -q 'ok installed' || \
		echo "$$package"; done); \
if [ -n "$$missing" ]; then \
	$(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends $$missing; fi
endef

.NOTPARALLEL:
.PHONY: all deps demo test sanitize sanitize-threads lint format clean

all:
	+@$(BUILD)

# The tests need far more than the build does, so their packages come only with such a task.
TEST_TASKS := test sanitize sanitize-threads lint format fuzz bench kernel-test scale-test
PACKAGE_LISTS := packages/build.txt $(if $(filter $(TEST_TASKS),$(MAKECMDGOALS)),packages/test.txt)

deps:
	$(call install_packages,$(sort $(shell sed '/^#/d' $(PACKAGE_LISTS))))

demo: all
	$(O)/perf-db run -f -o $(O)/demo.db -- sqlite3 :memory: 'select 1'
	$(O)/perf-db query -d $(O)/demo.db \
		'select symbol, count(*) as calls from calls_view group by 1 order by 2 desc limit 10'

test:
	+@$(BUILD) all test-programs
	PERF_DB_BUILD=$(O) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest -n $(JOBS) $(TESTS)

sanitize:
	+@$(MAKE) --no-print-directory O=$(O)/asan SANITIZE=address,undefined test

THREADED_TESTS := tests/test_export.py tests/test_programs.py::test_unit \
	tests/test_walk.py::test_segments_change_no_byte tests/test_compact.py::test_a_real_program \
	tests/test_compact_scans.py::test_the_rows_are_the_plain_ones

# ThreadSanitizer cannot start in an address space as random as newer kernels make it.
sanitize-threads:
	+@setarch -R $(MAKE) --no-print-directory O=$(O)/tsan SANITIZE=thread \
		NO_PYTHON=1 NO_LIBBPF=1 test TESTS='$(THREADED_TESTS)'

lint format:
	+@$(BUILD) $@

clean:
	rm -rf $(O)

include $(filter-out $(O)/%,$(wildcard */*.mk))
