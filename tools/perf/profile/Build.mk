# SPDX-License-Identifier: GPL-2.0-or-later

# The profile ring needs libbpf, and clang for the program that runs in the kernel.
CLANG ?= clang
SAMPLER := $(SRC)/profile/sampler.bpf.c
SOURCES := $(filter-out $(SAMPLER),$(SOURCES))
NO_LIBBPF ?= $(shell $(PKG_CONFIG) --atleast-version=0.7 libbpf && \
	command -v $(CLANG) >/dev/null || echo 1)

ifeq ($(NO_LIBBPF),)
SOURCES := $(filter-out %/bpf_absent.c,$(SOURCES))
LIBS += -lbpf
else
SOURCES := $(filter-out %/bpf_ring.c %/bpf_start.c,$(SOURCES))
endif

$(call objects,$(SAMPLER)): $(SAMPLER) $(SRC)/profile/bpf_layout.h
	$(call say,BPF)
	@$(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall -Wextra -I$(SRC) \
		-idirafter /usr/include/$(shell $(CC) -print-multiarch) -c $< -o $@

$(O)/$(SRC)/profile/bpf_start.o: $(call objects,$(SAMPLER))
$(O)/$(SRC)/profile/bpf_start.o: private SOURCE_FLAGS += -Wa,-I$(O)/$(SRC)/profile
