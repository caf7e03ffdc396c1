/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where all the parts of a session send their results. Private to this folder. */
#pragma once

#include "data/read/recording.h"
#include "session/sink.h"

struct output {
	struct session_sink *sink; /* NULL until the session starts to deliver */
	uint64_t sample_id; /* of the newest sample; 0 before the first */

	/* For progress. */
	const struct recording_info *info;
	uint64_t trace_bytes_done; /* decoded, or all of a trace that we do not decode */
};

static inline int output__sample(struct output *output, const struct sample *sample)
{
	return output->sink->sample ? output->sink->sample(output->sink, sample) : 0;
}

/* Follows the marker's sample. Does nothing if @marker is NULL. */
static inline int output__marker(struct output *output, const struct sample *sample,
				 const struct marker *marker)
{
	return marker ? output->sink->marker(output->sink, sample, marker) : 0;
}

static inline void output__progress(struct output *output)
{
	const struct recording_info *info = output->info;
	double done = (double)(info->bytes_read + output->trace_bytes_done);

	if (output->sink->progress && info->size)
		output->sink->progress(output->sink, min(1.0, done / (double)info->size));
}
