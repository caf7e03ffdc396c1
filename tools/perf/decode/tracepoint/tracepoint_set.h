/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the tracepoint decoder share. */
#pragma once

#include <traceevent/event-parse.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "decode/tracepoint/tracepoint.h"

struct tracepoints {
	const struct tracing_data *data; /* borrowed */
	struct tep_handle *tep; /* NULL if the data has no formats */
	struct hash by_id; /* (id, 0) -> struct tracepoint */
	struct arena arena; /* the tracepoints and their fields */
	struct arena decoded; /* the last sample's values */

	kernel_symbol_fn find_symbol;
	void *symbol_context;
	uint8_t *padded; /* a sample, then zeros; NULL until something is printed */
	struct trace_seq printed; /* valid if padded is not NULL */
};

/* How much of a format libtraceevent can be given without crashing. */
enum format_trust { TRUST_ALL, TRUST_FIELDS, TRUST_NOTHING };

/* Adds as much of @format as is trusted to the set's library handle. NULL if that fails. */
struct tep_event *tracepoints__parse(struct tracepoints *set, const struct tracing_format *format,
				     enum format_trust trust);
/* Finds how far each format of the set's data can be trusted; @trust starts as zeros. */
void tracepoints__try_formats(struct tracepoints *set, enum format_trust *trust);
/* Has the library print a sample of zeros. */
void tracepoints__print_blank(struct tracepoints *set, const struct tep_event *event);
