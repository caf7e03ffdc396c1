# SPDX-License-Identifier: GPL-2.0-or-later

# The profile ring needs libbpf, and clang for the program that runs in the kernel.
CLANG ?= clang
SAMPLER := $(SRC)/profile/profile_sampler.bpf.c
SOURCES := $(filter-out $(SAMPLER),$(SOURCES))
NO_LIBBPF ?= $(shell $(PKG_CONFIG) --atleast-version=0.7 libbpf && \
	command -v $(CLANG) >/dev/null || echo 1)

ifeq ($(NO_LIBBPF),)
SOURCES := $(filter-out %/profile_ring_absent.c,$(SOURCES))
LIBS += -lbpf
else
SOURCES := $(filter-out %/profile_ring.c %/profile_start.c,$(SOURCES))
endif

$(call objects,$(SAMPLER)): $(SAMPLER) $(SRC)/profile/profile_layout.h
	$(call say,BPF)
	@$(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall -Wextra -I$(SRC) \
		-idirafter /usr/include/$(shell $(CC) -print-multiarch) -c $< -o $@

$(O)/$(SRC)/profile/profile_start.o: $(call objects,$(SAMPLER))
$(O)/$(SRC)/profile/profile_start.o: private SOURCE_FLAGS += -Wa,-I$(O)/$(SRC)/profile
