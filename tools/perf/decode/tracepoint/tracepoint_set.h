/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the tracepoint decoder share. */
#pragma once

#include <traceevent/event-parse.h>

#include "abi/tracing.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"

struct tracepoints {
	const struct tracing_data *data; /* borrowed */
	struct tep_handle *tep; /* NULL if the data has no formats */
	struct hash by_id; /* (id, 0) -> struct tracepoint */
	struct arena arena; /* the tracepoints and their fields */
	struct arena decoded; /* the last sample's values */

	const char *(*find_symbol)(void *context, uint64_t address, uint64_t *start); /* or NULL */
	void *symbol_context;
	uint8_t *padded; /* a sample, then zeros; NULL until something is printed */
	struct trace_seq printed; /* valid if padded is not NULL */
};
