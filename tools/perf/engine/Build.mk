# SPDX-License-Identifier: GPL-2.0-or-later
# The software engine: a static program with no libc, which can be loaded at any address.

TRANSLATOR_SOURCES := $(wildcard $(SRC)/engine/*.c $(SRC)/engine/*/*.c)
TRANSLATOR_OBJECTS := $(call objects,$(TRANSLATOR_SOURCES)) $(O)/$(SRC)/engine/core/switch.o

ifeq ($(NO_VALGRIND)$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))),x86_64)

all: $(O)/perf-db-engine

# Neither CFLAGS nor the sanitizers apply: what they add needs a libc. The vector registers
# and the thread pointer are the program's.
$(TRANSLATOR_OBJECTS): COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -O2 -g -fPIE \
	-fvisibility=hidden -mgeneral-regs-only -fno-stack-protector -fcf-protection=none \
	-fno-strict-aliasing -U_FORTIFY_SOURCE
# The compiler would turn the loops of memmove() and strlen() into calls of themselves.
$(O)/$(SRC)/engine/core/system.o: COMPILE += -ffreestanding

$(O)/%.o: %.S
	$(call say,AS)
	@$(COMPILE) -MMD -MP -c $< -o $@

$(O)/perf-db-engine: $(TRANSLATOR_OBJECTS)
	$(call say,LINK)
	@$(CC) -static-pie -nostdlib $^ -o $@

endif
