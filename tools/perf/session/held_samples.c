// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/held_samples.h"

#include <string.h>

/* Copies arrays into one block. Without a block it only measures them. */
struct copier {
	char *block;
	size_t size;
};

static void *copy(struct copier *copier, const void *bytes, size_t size)
{
	size_t at = copier->size;

	if (!bytes)
		return NULL;
	copier->size += (size + 7) & ~(size_t)7;
	return copier->block ? memcpy(copier->block + at, bytes, size) : NULL;
}

#define COPY_ARRAY(copier, array, count) copy(copier, array, (count) * sizeof(*(array)))

static const struct sample_fields *copy_fields(struct copier *copier, struct sample_fields fields)
{
	struct register_dump *user = &fields.user_regs, *intr = &fields.intr_regs;

	fields.counters = COPY_ARRAY(copier, fields.counters, fields.counter_count);
	fields.callchain = COPY_ARRAY(copier, fields.callchain, fields.callchain_size);
	fields.branch_stack = COPY_ARRAY(copier, fields.branch_stack, fields.branch_stack_size);
	fields.raw = copy(copier, fields.raw, fields.raw_size);
	user->values = COPY_ARRAY(copier, user->values, __builtin_popcountll(user->mask));
	intr->values = COPY_ARRAY(copier, intr->values, __builtin_popcountll(intr->mask));
	return copy(copier, &fields, sizeof(fields));
}

static const struct marker *copy_marker(struct copier *copier, struct marker marker)
{
	marker.text = copy(copier, marker.text, strlen(marker.text) + 1);
	marker.counters = COPY_ARRAY(copier, marker.counters, marker.counter_count);
	return copy(copier, &marker, sizeof(marker));
}

static void copy_all(struct copier *copier, struct held_sample *held, const struct sample *sample,
		     const struct marker *marker)
{
	held->sample.fields = copy_fields(copier, *sample->fields);
	held->sample.chain = COPY_ARRAY(copier, sample->chain, sample->chain_size);
	held->marker = marker ? copy_marker(copier, *marker) : NULL;
}

/* As those of a branch are. */
static bool has_no_fields(const struct sample *sample)
{
	const struct sample_fields *fields = sample->fields;

	return (sample->flags & BRANCH) && !fields->raw && !fields->transaction;
}

int held_samples__add(struct held_samples *held, const struct sample *sample,
		      const struct marker *marker, struct call_stack *awaited)
{
	static const struct sample_fields no_fields;
	struct held_sample entry = { .sample = *sample,
				     .awaited = awaited,
				     .comm = sample->thread->comm,
				     .exec_comm = sample->thread->leader->exec_comm };
	struct copier copier = { 0 };

	if (vector__reserve(&held->samples, held->samples.count + 1))
		return -ENOMEM;
	if (has_no_fields(sample)) {
		entry.sample.fields = &no_fields;
	} else {
		copy_all(&copier, &entry, sample, marker);
		entry.copies = malloc(copier.size);
		if (!entry.copies)
			return -ENOMEM;
		copier = (struct copier){ .block = entry.copies };
		copy_all(&copier, &entry, sample, marker);
	}
	held->samples.items[held->samples.count++] = entry;
	return 0;
}

void held_samples__correct_path(struct held_samples *held, const struct call_stack *calls,
				uint64_t id, const struct call_path *path)
{
	uint64_t index = held->samples.count ? id - held->samples.items[0].sample.id : 0;

	if (index < held->samples.count && held->samples.items[index].awaited == calls) {
		held->samples.items[index].sample.path = path;
		held->samples.items[index].awaited = NULL;
	}
}

/* The thread may have been renamed meanwhile. The sink must see the names that it had. */
static int deliver(struct output *output, const struct held_sample *held)
{
	struct thread *thread = held->sample.thread;
	struct comm *comm = thread->comm, *exec_comm = thread->leader->exec_comm;
	int err;

	thread->comm = held->comm;
	thread->leader->exec_comm = held->exec_comm ?: exec_comm;
	err = output__sample(output, &held->sample) ?:
		      output__marker(output, &held->sample, held->marker);
	thread->comm = comm;
	thread->leader->exec_comm = exec_comm;
	return err;
}

int held_samples__release(struct held_samples *held, struct output *output)
{
	struct held_sample *samples = held->samples.items;
	int err = 0;

	for (; !err && held_samples__count(held) && !held_samples__awaited(held); held->first++) {
		err = deliver(output, &samples[held->first]);
		free(samples[held->first].copies);
	}
	if (held->first && held->first >= held_samples__count(held)) {
		held->samples.count -= held->first;
		memmove(samples, samples + held->first, held->samples.count * sizeof(*samples));
		held->first = 0;
	}
	return err;
}

void held_samples__free(struct held_samples *held)
{
	for (size_t i = held->first; i < held->samples.count; i++)
		free(held->samples.items[i].copies);
	vector__free(&held->samples);
}
