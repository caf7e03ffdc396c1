/* SPDX-License-Identifier: GPL-2.0-or-later */
/* With "perf record --call-graph dwarf", a sample has the user's registers and top of stack. */
#pragma once

#include "data/format/record.h"
#include "machine/unwinder.h"

struct stack_dump {
	struct unwinder unwinder; /* its memory is this structure, which must not move */
	uint64_t start; /* the address of the first byte: the stack pointer */
	const struct sample_fields *fields;
};

/* False if the sample has no dump, or not the registers of an x86-64 thread. */
bool stack_dump__open(struct stack_dump *dump, const struct sample_fields *fields);
