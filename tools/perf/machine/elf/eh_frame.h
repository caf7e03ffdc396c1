/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What .eh_frame and the exception tables say about code. All zeros describes nothing. */
#pragma once

#include <elfutils/libdw.h>

#include "machine/elf/elf_file.h"
#include "machine/elf/frame_state.h"

/* An FDE is an entry of .eh_frame. It describes one function, or one part of it. */
struct fde {
	uint64_t start, end;
	uint64_t lsda; /* the address of its table of landing pads, or 0 */
	uint64_t owner; /* the start of the function whose cold part it seems to be, or 0 */
	bool owner_is_certain; /* it starts with a live stack frame, and the owner enters it */
};

struct eh_frame {
	const struct elf_file *file; /* borrowed */
	VECTOR(struct fde) fdes; /* by address */
	Dwarf_CFI *cfi; /* NULL unless the file is x86 and has call frame information */
	bool has_llvm_code; /* LLVM's conditional tail calls look like jumps to cold parts */
};

int eh_frame__load(struct eh_frame *eh_frame, const struct elf_file *file);
void eh_frame__free(struct eh_frame *eh_frame);

/* Only one thread may call this at a time, because libdw caches what it parses. */
enum frame_state eh_frame__state(struct eh_frame *eh_frame, uint64_t address);
/* Where an exception goes when it unwinds through the instruction at @address; 0 if nowhere. */
uint64_t eh_frame__landing_pad(const struct eh_frame *eh_frame, uint64_t address);
