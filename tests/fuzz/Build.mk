# SPDX-License-Identifier: GPL-2.0-or-later
# Read after Makefile.perf.
$(addprefix $(O)/fuzz-,reader session compact): $(O)/fuzz-%: $(O)/tests/fuzz/%.o $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@
