# SPDX-License-Identifier: GPL-2.0-or-later
# The software engine: a static program with no libc, linked with Valgrind's core.

valgrind_variable = $(shell $(PKG_CONFIG) --variable=$(1) valgrind 2>/dev/null)
ENGINE_SOURCES := $(wildcard $(SRC)/valgrind/*.c)
ENGINE_TIDY_STAMPS := $(patsubst %,$(O)/tidy/%.ok,$(ENGINE_SOURCES))

ifeq ($(NO_VALGRIND)$(call valgrind_variable,platform),amd64-linux)

ENGINE_OBJECTS := $(call objects,$(ENGINE_SOURCES))
ENGINE_FLAGS := -std=gnu11 -I$(SRC) -Iinclude -isystem $(call valgrind_variable,includedir) \
	-DVGA_amd64 -DVGO_linux -DVGP_amd64_linux -DVGPV_amd64_linux_vanilla
# See internals.h.
ENGINE_WRAPPED := getenv find_executable di_notify_mmap gdbserver_report_signal \
	nuke_all_threads_except make_coredump

all: $(O)/perf-db-engine

# Neither CFLAGS nor the sanitizers apply: what they add needs a libc.
$(ENGINE_OBJECTS): COMPILE = $(CC) $(ENGINE_FLAGS) $(WARNINGS) -Wno-unused-parameter -O2 -g \
	-fno-pie -fno-stack-protector -fno-strict-aliasing -fno-builtin
$(ENGINE_TIDY_STAMPS): SOURCE_FLAGS = $(ENGINE_FLAGS)

$(O)/perf-db-engine: $(ENGINE_OBJECTS)
	$(call say,LINK)
	@$(CC) -static -no-pie -nodefaultlibs -nostartfiles -u _start -Wl,--strip-debug \
		-Wl,-Ttext-segment=$(call valgrind_variable,valt_load_address) \
		$(ENGINE_WRAPPED:%=-Wl,--wrap=vgPlain_%) $^ \
		$(shell $(PKG_CONFIG) --libs valgrind) -lgcc-sup-amd64-linux -o $@

else

# Without Valgrind's headers there is nothing to check them against.
.PHONY: $(ENGINE_TIDY_STAMPS)

endif
