/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The address filters of a PT recording (perf record --filter).
 *
 * A branch out of the traced ranges ends tracing with a TIP.PGD that should hold its
 * target. Under erratum SKL014 a direct branch may leave the target out, and then only
 * the filters show which branch it was.
 */
#pragma once

#include "base/vector.h"
#include "machine/machine.h"

struct pt_filter {
	uint64_t start, size; /* an offset in the file, or an address in the kernel */
	const char *path; /* NULL for the kernel */
	bool stops; /* tracing ends inside the range; otherwise it is limited to the range */
};

/* All zeros is no filter. */
struct pt_filters {
	VECTOR(struct pt_filter) all;
	char *text; /* holds the paths */
};

/* Reads what perf recorded: "filter 0x1139/0x20@/bin/p,tracestop ...". Skips what it cannot. */
int pt_filters__parse(struct pt_filters *filters, const char *text, size_t size);
void pt_filters__free(struct pt_filters *filters);

/* Whether tracing ends when @thread reaches @ip. */
bool pt_filters__exclude(const struct pt_filters *filters, const struct thread *thread,
			 uint64_t ip);
