/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One thread's or one CPU's AUX buffers as a stream, without padding and repeats. */
#pragma once

#include "data/read/recording.h"
#include "decode/trace.h"

struct aux_source {
	struct trace_source source;
	const struct recording *recording;
	const struct aux_buffer *first, *buffer, *end;
	uint64_t done; /* bytes of the current buffer */
	uint64_t bytes_read; /* of all */
	bool started; /* on it */
	bool snapshots;
};

void aux_source__init(struct aux_source *aux, const struct recording *recording,
		      const struct aux_buffer *buffers, size_t count, bool snapshots);
