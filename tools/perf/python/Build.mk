# SPDX-License-Identifier: GPL-2.0-or-later
# The scripting engine (see cmd/script_request.h); the writer as an extension module, for stock perf; and
# the scripts. pkg-config finds the system's Python: the python3-config on PATH may be anyone's.

SCRIPTING_SOURCES := $(wildcard $(SRC)/python/*.c) $(SRC)/cmd/script_python.c
SOURCES := $(filter-out $(SCRIPTING_SOURCES),$(SOURCES))

ifndef NO_PYTHON
PYTHON_VERSION := $(shell $(PKG_CONFIG) --silence-errors --modversion 'python3-embed >= 3.10')
endif

ifneq ($(PYTHON_VERSION),)
PYTHON_PREFIX := $(shell $(PKG_CONFIG) --variable=exec_prefix python3-embed)
SOURCE_FLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags python3-embed)) \
	-DPYTHON_PROGRAM='"$(PYTHON_PREFIX)/bin/python$(PYTHON_VERSION)"'

all: $(O)/perf-db-python $(O)/scripts/python/_perf_db.so \
	$(addprefix $(O)/,$(wildcard scripts/python/*.py scripts/python/*.pyi))

$(O)/perf-db-python: $(patsubst %,$(O)/$(SRC)/cmd/%.o,command commands help input options \
		parse progress script script_options) \
		$(call objects,$(SCRIPTING_SOURCES)) $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) $^ $(LIBS) $(shell $(PKG_CONFIG) --libs python3-embed) -o $@

$(O)/scripts/python/_perf_db.so: $(O)/$(SRC)/python/db_module.o $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) -shared $^ -lsqlite3 -lpthread -o $@

$(O)/scripts/python/%: scripts/python/%
	@mkdir -p $(@D) && cp $< $@
endif
