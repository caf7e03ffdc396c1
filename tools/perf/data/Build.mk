# SPDX-License-Identifier: GPL-2.0-or-later
test-programs: $(O)/tests/dump_records
$(O)/tests/dump_records: $(O)/tests/programs/dump_records.o $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) $^ $(LIBS) -o $@
