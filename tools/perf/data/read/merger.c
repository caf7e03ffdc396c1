// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/merger.h"

#include <assert.h>

/* Memory for sorting. Rounds normally release records long before it fills up. */
#define BUDGET_WITH_ROUNDS (256 << 20)
#define BUDGET_WITHOUT_ROUNDS (64 << 20)
/* How much to read from one file of a directory before looking at the others. */
#define TURN_SIZE (32 << 10)

int merger__add_input(struct merger *merger, struct stream stream)
{
	merger->source = stream.scanner.source;
	return vector__push(&merger->inputs, (struct merger_input){ .stream = stream });
}

void merger__start(struct merger *merger, struct catalog *catalog)
{
	assert(catalog->events.all.count);
	merger->catalog = catalog;
	/* If only samples have times, sorting would move them after later MMAP records. */
	merger->sorts = catalog->events.all.items[0]->attr.sample_id_all;
	merger->uses_rounds = catalog->has_rounds && merger->inputs.count == 1;
	merger->order.budget = merger->uses_rounds ? BUDGET_WITH_ROUNDS : BUDGET_WITHOUT_ROUNDS;
}

/* Each turn goes to the input that is furthest behind in time. */
static struct merger_input *choose_input(struct merger *merger)
{
	struct merger_input *inputs = merger->inputs.items;

	if (!merger->turn_left) {
		merger->turn_left = TURN_SIZE;
		merger->current = 0;
		for (size_t i = 1; i < merger->inputs.count; i++)
			if (inputs[i].time < inputs[merger->current].time)
				merger->current = i;
	}
	return &inputs[merger->current];
}

static int end_input(struct merger *merger, struct merger_input *input)
{
	stream__free(&input->stream);
	memmove(input, input + 1, (vector__last(&merger->inputs) - input) * sizeof(*input));
	merger->turn_left = 0;
	return --merger->inputs.count ? 0 : order__end_input(&merger->order);
}

/* Returns 1 if @raw is to be returned unsorted, 0 if it was queued or skipped, or -errno. */
static int read_one(struct merger *merger, struct raw_record *raw)
{
	struct recording_info *info = &merger->catalog->info;
	struct merger_input *input = choose_input(merger);
	const struct scanner *scanner = &input->stream.scanner;
	uint64_t before = scanner->at;
	int status = stream__next(&input->stream, raw);

	if (status < 0)
		return status;
	if (!status)
		return end_input(merger, input);
	info->bytes_read += scanner->at - before;
	if (unlikely(raw->type > RECORD_TYPE_DEFERRED_CALLCHAIN)) {
		if (raw->type == TOOL_AUXTRACE)
			info->bytes_read -= scanner->payload_size;
		info->unknown_records += !record_type__is_known(raw->type);
		if (raw->type == TOOL_FINISHED_ROUND && merger->uses_rounds)
			return order__end_round(&merger->order);
		return 0;
	}
	events__identify(&merger->catalog->events, raw);
	if (!raw->time || !merger->sorts)
		return 1;
	input->time = raw->time;
	merger->turn_left -= min(merger->turn_left, raw->size);
	return order__add(&merger->order, raw);
}

static int next_in_order(struct merger *merger, const struct raw_record **raw)
{
	while (!(*raw = order__take(&merger->order))) {
		int status;

		if (!merger->inputs.count)
			return 0;
		*raw = &merger->last_read;
		status = read_one(merger, &merger->last_read);
		if (status)
			return status;
	}
	merger->catalog->info.late_records += (*raw)->time < merger->time;
	merger->time = (*raw)->time;
	return 1;
}

static int read_large_sample(struct merger *merger, const struct raw_record *head)
{
	struct raw_record *whole = &merger->large_sample;

	*whole = *head;
	whole->size += head->unread_size;
	whole->unread_size = 0;
	if (vector__reserve(&merger->large_body, whole->size))
		return -ENOMEM;
	whole->body = merger->large_body.items;
	return source__read(merger->source, whole->position + RECORD_HEADER_SIZE,
			    merger->large_body.items, whole->size);
}

int merger__next(struct merger *merger, const struct raw_record **raw)
{
	int status = next_in_order(merger, raw);

	if (status <= 0 || likely(!(*raw)->unread_size))
		return status;
	status = read_large_sample(merger, *raw);
	*raw = &merger->large_sample;
	return status ?: 1;
}

int merger__split_record(struct merger *merger, const struct raw_record *raw, size_t swallowed_size)
{
	struct cursor rest = raw_record__body(raw);
	struct raw_record piece = *raw;
	int err = 0;

	piece.was_split = true;
	piece.size -= swallowed_size;
	while (!err && (piece.body = cursor__take(&rest, piece.size))) {
		struct perf_event_header header = record_header__read(&rest);

		if (piece.type <= RECORD_TYPE_DEFERRED_CALLCHAIN) {
			events__identify(&merger->catalog->events, &piece);
			err = order__add(&merger->order, &piece);
		}
		if (!record_header__is_possible(header))
			break;
		piece.type = header.type;
		piece.misc = header.misc;
		piece.size = header.size - RECORD_HEADER_SIZE;
	}
	if (err)
		return err;
	return order__close_batch(&merger->order);
}

void merger__free(struct merger *merger)
{
	vector__for_each(input, &merger->inputs)
		stream__free(&input->stream);
	vector__free(&merger->inputs);
	vector__free(&merger->large_body);
	order__free(&merger->order);
}
