/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the AUX buffers of one thread or CPU as a single trace, without padding or overlap. */
#pragma once

#include "data/read/recording.h"
#include "decode/trace.h"

struct aux_source {
	struct trace_source source;
	const struct recording *recording;
	const struct aux_buffer *first, *end; /* in the order of the recording */
	const struct aux_buffer *buffer; /* the one being read; @end after the last */
	bool started; /* it has been compared with the one before, and @done is valid */
	uint64_t done; /* bytes of it that were read or skipped */
	uint64_t bytes_read; /* from all buffers */
	bool snapshots; /* the buffers are copies of a ring */
};

void aux_source__init(struct aux_source *aux, const struct recording *recording,
		      const struct aux_buffer *buffers, size_t count, bool snapshots);
/* Moves on to @bytes_read, and back to the start of a BTS record. False if that is not ahead. */
bool aux_source__skip(struct aux_source *aux, uint64_t bytes_read);
