# SPDX-License-Identifier: GPL-2.0-or-later
# For MiniDebugInfo, and the CRC of a debug link.
LIBS += -llzma
# For compressed debug sections.
LIBS += -ldeflate

test-programs: $(O)/tests/describe_dso
$(O)/tests/describe_dso: $(O)/tests/programs/describe_dso.o $(O)/libperf-db.a
	$(call say,LINK)
	@$(LINK) $^ $(LIBS) -o $@
