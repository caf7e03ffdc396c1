// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/output.h"

int output__send_batch(struct output *output)
{
	struct step_batch *steps = &output->batch.steps;
	int err = 0;

	if (!output->is_batching || !(steps->count || steps->call_count))
		return 0;
	step_batch__drop_unused_tick(steps, steps->count);
	output->batch.first_id = output->sample_id + 1 - steps->count;
	err = output->sink->branches(output->sink, &output->batch);
	steps->count = steps->tick_count = steps->call_count = steps->segment_count = 0;
	return err;
}

int output__call(struct output *output, const struct call *call)
{
	struct step_batch *steps = &output->batch.steps;
	struct session_sink *sink = output->sink;
	int err;

	if (!sink->call)
		return 0;
	if (!output->is_batching)
		return sink->call(sink, call);
	err = steps->call_count == BATCH_ENDED_CALLS ? output__send_batch(output) : 0;
	steps->calls[steps->call_count++] = *call;
	return err;
}

int output__start_batch(struct output *output, const struct sample *common)
{
	struct branch_batch *batch = &output->batch;
	int err = 0;

	if (batch->thread != common->thread || batch->cpu != common->cpu)
		err = output__send_batch(output);
	batch->event = common->event;
	batch->thread = common->thread;
	batch->cpu = common->cpu;
	batch->steps.keeps_calls = output->sink->call;
	batch->steps.implies_calls = output->sink->takes_implied_calls;
	output->is_batching = true;
	return err;
}

int output__end_batch(struct output *output)
{
	int err = output__send_batch(output);

	output->is_batching = false;
	return err;
}
