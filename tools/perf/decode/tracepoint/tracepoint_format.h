/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives formats to libtraceevent, as far as that is safe. */
#pragma once

#include "decode/tracepoint/tracepoint_set.h"

/* How much of a format libtraceevent can be given without crashing. */
enum format_trust { TRUST_ALL, TRUST_FIELDS, TRUST_NOTHING };

/* Adds as much of @format as is trusted to the set's library handle. NULL if that fails. */
struct tep_event *tracepoints__parse(struct tracepoints *set, const struct tracing_format *format,
				     enum format_trust trust);
/* Finds how far each format of the set's data can be trusted; @trust starts as zeros. */
void tracepoints__try_formats(struct tracepoints *set, enum format_trust *trust);
