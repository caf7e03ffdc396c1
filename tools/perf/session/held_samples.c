// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/held_samples.h"

#include <string.h>

/* Other threads may give any number of samples while the awaited one sleeps. */
#define MAX_HELD_SAMPLES (2 * MAX_READ_AHEAD)

int held_samples__add(struct held_samples *held, struct output *output, const struct sample *sample)
{
	struct held_sample copy = { .sample = *sample, .fields = *sample->fields };

	if (copy.fields.raw)
		memcpy(&copy.raw, copy.fields.raw, copy.fields.raw_size);
	if (vector__push(&held->samples, copy))
		return -ENOMEM;
	if (call_stack__is_reading_ahead(held->awaited) && held->samples.count < MAX_HELD_SAMPLES)
		return 0;
	return held_samples__release(held, output);
}

void held_samples__correct_path(struct held_samples *held, uint64_t id, uint64_t ip,
				const struct call_path *path)
{
	uint64_t index = held->samples.count ? id - held->samples.items[0].sample.id : 0;

	/* A branch that gave no sample has the id of the sample before it, but another ip. */
	if (index < held->samples.count && held->samples.items[index].sample.ip == ip)
		held->samples.items[index].sample.path = path;
}

int held_samples__release(struct held_samples *held, struct output *output)
{
	int err = 0;

	vector__for_each(copy, &held->samples) {
		copy->sample.fields = &copy->fields;
		if (copy->fields.raw)
			copy->fields.raw = &copy->raw;
		if (!err)
			err = output__sample(output, &copy->sample);
	}
	held->samples.count = 0;
	held->awaited = NULL;
	return err;
}
