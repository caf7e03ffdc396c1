/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where all the parts of a session send their results. Private to this folder. */
#pragma once

#include "data/read/recording.h"
#include "session/sink.h"

struct output {
	struct session_sink *sink; /* NULL until the session starts to deliver */
	uint64_t sample_id; /* of the newest sample; 0 before the first */
	bool is_batching; /* calls go to the batch; if false, the batch is empty */
	struct branch_batch batch; /* its steps are the newest samples */

	/* For progress. */
	const struct recording_info *info;
	uint64_t trace_bytes_done; /* decoded, or all of a trace that we do not decode */
};

/* Starts or continues batching, for samples with the event, thread and CPU of @common. */
int output__start_batch(struct output *output, const struct sample *common);
/* Gives the batch to the sink. Due before a sample that is not in it gets its id. */
int output__send_batch(struct output *output);
int output__end_batch(struct output *output);
int output__call(struct output *output, const struct call *call);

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
