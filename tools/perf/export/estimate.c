// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/estimate.h"

#include "abi/bts.h"
#include "decode/pt/pt_density.h"

/* How much of a PT trace is looked at. */
#define WINDOWS 16
#define WINDOW_SIZE (16U << 10)

/* Typical sizes in a recording. */
#define USUAL_PT_BRANCHES_PER_BYTE 1.25
#define RECORDED_BYTES_PER_SAMPLE 64.0
/* Typical sizes in a database. */
#define BYTES_PER_SAMPLE 65.0
#define CALL_BYTES_PER_BRANCH 8.0

/* Looks at windows that are spread evenly over the whole trace. */
static double pt_branches_per_byte(const struct recording *recording)
{
	const struct recording_info *info = recording__info(recording);
	uint64_t stride = max(info->aux_size / WINDOWS, WINDOW_SIZE), skip = 0;
	struct pt_density density = { 0 };
	uint8_t window[WINDOW_SIZE];

	for (size_t i = 0; i < info->aux_queue_count; i++) {
		const struct aux_queue *queue = &info->aux_queues[i];

		for (const struct aux_buffer *buffer = queue->buffers;
		     buffer < queue->buffers + queue->count; skip -= buffer++->size) {
			for (; skip < buffer->size; skip += stride) {
				size_t size = min(buffer->size - skip, WINDOW_SIZE);

				if (!recording__read_aux(recording, buffer->position + skip, window,
							 size))
					pt_density__add(&density, window, size);
			}
		}
	}
	return density.bytes > 0 ? density.branches / density.bytes : USUAL_PT_BRANCHES_PER_BYTE;
}

static double count_branches(const struct recording *recording)
{
	const struct recording_info *info = recording__info(recording);

	if (info->aux_type == AUXTRACE_INTEL_PT)
		return (double)info->aux_size * pt_branches_per_byte(recording);
	return (double)info->aux_size / sizeof(struct bts_record);
}

double estimate__from_recording(const struct recording *recording,
				const struct export_filter *filter)
{
	const struct recording_info *info = recording__info(recording);
	double branches = count_branches(recording);
	double recorded_samples = (double)(info->size - min(info->size, info->aux_size)) /
				  RECORDED_BYTES_PER_SAMPLE;

	return estimate__from_counts(branches + recorded_samples, branches, filter);
}

double estimate__from_counts(double samples, double branches, const struct export_filter *filter)
{
	double size = 0;

	if (filter->under || filter->tid_count || filter->from_time || filter->to_time)
		return 0;
	if (!filter->no_samples)
		size += samples * BYTES_PER_SAMPLE;
	if (!filter->no_calls && !filter->min_call_insns && !filter->min_call_time)
		size += branches * CALL_BYTES_PER_BRANCH;
	return size;
}
