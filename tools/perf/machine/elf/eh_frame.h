/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What .eh_frame and the exception tables say about code. All zeros describes nothing. */
#pragma once

#include <elfutils/libdw.h>

#include "machine/dso.h"
#include "machine/elf/elf_file.h"

/* A frame description entry: one function, or one part of it. */
struct fde {
	uint64_t start, end;
	uint64_t lsda; /* the address of its table of landing pads, or 0 */
	uint64_t owner; /* the start of the function whose cold part it seems to be, or 0 */
	bool owner_is_certain;
};

struct eh_frame {
	const struct elf_file *file;
	VECTOR(struct fde) fdes; /* by address */
	Dwarf_CFI *cfi;
	bool has_llvm_code; /* whose conditional tail calls look like jumps to cold parts */
};

int eh_frame__load(struct eh_frame *frames, const struct elf_file *file);
void eh_frame__free(struct eh_frame *frames);

/* libdw caches as it goes: one thread at a time. */
enum frame_state eh_frame__state(struct eh_frame *frames, uint64_t address);
uint64_t eh_frame__landing_pad(const struct eh_frame *frames, uint64_t address);
