# SPDX-License-Identifier: GPL-2.0-or-later
# The scripting engine; the same writer as an extension module, for stock perf; and the scripts.
# pkg-config finds the system's Python, where the first python3-config on PATH may be anyone's.

ifndef NO_PYTHON
PYTHON_VERSION := $(shell $(PKG_CONFIG) --silence-errors --modversion 'python3-embed >= 3.10')
endif

ifeq ($(PYTHON_VERSION),)
SOURCES := $(filter-out $(SRC)/python/%,$(SOURCES)) $(SRC)/python/absent.c
else
SOURCES := $(filter-out $(SRC)/python/absent.c,$(SOURCES))
PYTHON_PREFIX := $(shell $(PKG_CONFIG) --variable=exec_prefix python3-embed)
SOURCE_FLAGS += $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags python3-embed)) \
	-DPYTHON_PROGRAM='"$(PYTHON_PREFIX)/bin/python$(PYTHON_VERSION)"'
LIBS += $(shell $(PKG_CONFIG) --libs python3-embed)

all: $(O)/scripts/python/_perf_db.so \
	$(addprefix $(O)/,$(wildcard scripts/python/*.py scripts/python/*.pyi))

$(O)/scripts/python/_perf_db.so: $(O)/$(SRC)/python/db_module.o $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) -shared $^ -lsqlite3 -lpthread -o $@

$(O)/scripts/python/%: scripts/python/%
	@mkdir -p $(@D) && cp $< $@
endif
