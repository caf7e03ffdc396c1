# SPDX-License-Identifier: GPL-2.0-or-later
# "view" is an executable of its own; see cmd/view_request.h.

VIEW_SOURCES := $(filter $(SRC)/view/% $(SRC)/cmd/view_server.c,$(SOURCES))
SOURCES := $(filter-out $(VIEW_SOURCES),$(SOURCES))

all: $(O)/perf-db-view

# From an archive, the linker takes only the parts of cmd/ that this command needs.
$(O)/libcommands.a: $(call objects,$(filter $(SRC)/cmd/%,$(SOURCES)))
	$(call say,AR)
	@rm -f $@ && $(AR) rcs $@ $^

$(O)/perf-db-view: $(call objects,$(VIEW_SOURCES)) $(O)/libcommands.a $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) $^ $(LIBS) -lmicrohttpd -lm -o $@
