/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory that a process keeps out of its cores, as the kernel decides it: what is marked
 * MADV_DONTDUMP, device memory, and the kinds of mapping that its coredump_filter leaves out.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/vector.h"

struct hidden_range {
	uint64_t start, end;
};

/* All zeros hides nothing. */
struct dump_filter {
	VECTOR(struct hidden_range) ranges; /* in order of address; they do not overlap */
};

/* @task is any live thread of the process. Free the filter whatever this returns. */
int dump_filter__read(struct dump_filter *filter, pid_t task);
void dump_filter__free(struct dump_filter *filter);

/*
 * The size of the first piece of a range that is all hidden or all visible, and which it is.
 * The piece is not empty unless the range is.
 */
uint64_t dump_filter__first_piece(const struct dump_filter *filter, uint64_t start, uint64_t size,
				  bool *hidden);
