// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/trace_gaps.h"

#include <string.h>

#include "decode/pt/pt_packets.h"

static int set_missing(struct trace_gaps *gaps, int32_t cpu, enum gap_certainty certainty)
{
	return hash__put(&gaps->missing, cpu, 0, (void *)(uintptr_t)certainty);
}

static void on_switch_in(void *context, int32_t cpu, struct thread *thread)
{
	struct trace_gaps *gaps = context;
	enum gap_certainty certainty = (uintptr_t)hash__find(&gaps->missing, cpu, 0);

	if (certainty != GAP_NONE)
		thread_stacks__mark_gap(gaps->stacks, thread, certainty);
}

/* A PT ring starts with a PSB, until it wraps. */
static bool has_wrapped(const struct recording *recording, const struct aux_buffer *first)
{
	char start[PT_PSB_SIZE];

	return first->offset || first->size < sizeof(start) ||
	       recording__read_aux(recording, first->position, start, sizeof(start)) ||
	       memcmp(start, PT_PSB, sizeof(start)) != 0;
}

int trace_gaps__init(struct trace_gaps *gaps, const struct recording *recording,
		     const struct trace_format *format)
{
	const struct recording_info *info = recording__info(recording);
	int err = 0;

	gaps->machines->on_switch_in = on_switch_in;
	gaps->machines->on_switch_context = gaps;
	for (size_t i = 0; !err && format->snapshots && i < info->aux_queue_count; i++) {
		const struct aux_buffer *first = info->aux_queues[i].buffers;

		if (first->cpu != NO_CPU)
			err = set_missing(gaps, first->cpu,
					  has_wrapped(recording, first) ? GAP_CERTAIN :
									  GAP_POSSIBLE);
	}
	return err;
}

void trace_gaps__free(struct trace_gaps *gaps)
{
	hash__free(&gaps->missing);
}

int trace_gaps__open(struct trace_gaps *gaps, int32_t cpu)
{
	struct thread *thread = machines__thread_on_cpu(gaps->machines, cpu);

	if (cpu == NO_CPU)
		return 0;
	if (thread)
		thread_stacks__mark_gap(gaps->stacks, thread, GAP_CERTAIN);
	return set_missing(gaps, cpu, GAP_CERTAIN);
}

void trace_gaps__close(struct trace_gaps *gaps, int32_t cpu)
{
	if (gaps->missing.count)
		hash__remove(&gaps->missing, cpu, 0);
}
