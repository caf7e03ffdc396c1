# SPDX-License-Identifier: GPL-2.0-or-later
# The loadable SQLite extension. compact/read/sqlite.h says why some files are compiled twice.

SOURCES := $(filter-out $(SRC)/compact/extension.c,$(SOURCES))
EXTENSION_OBJECTS := $(patsubst %,$(O)/$(SRC)/compact/read/%.extension.o,plan store virtual_table)

all: $(O)/perf-db-sqlite.so

$(EXTENSION_OBJECTS): $(O)/%.extension.o: %.c
	$(call say,CC)
	@$(COMPILE) -DPERF_DB_EXTENSION -MMD -MP -c $< -o $@

$(O)/perf-db-sqlite.so: $(O)/$(SRC)/compact/extension.o $(EXTENSION_OBJECTS) $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) -shared $^ -lzstd -o $@
