// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/write/writer.h"

#include "base/outline.h"
#include "compact/write/stripe_queue.h"
#include "compact/write/call_sorter.h"

/* A call of this many branches is a long one, even if it fits in a stripe. */
#define LONG_CALL_BRANCHES (1 << 14)

struct compact_writer {
	struct db_writer *db;
	struct stripe_queue *queue;
	struct sample_builder samples;

	struct call_rows calls; /* the stripe that is being filled; it has room for a whole one */
	int64_t stored_id; /* the highest id in the earlier stripes; a call below it is a long one */
	int64_t highest_id; /* the highest in this stripe or the earlier ones */
	int64_t comm_id; /* of the last call */
	struct call_sorter long_calls;
};

int compact_writer__open(struct compact_writer **opened, struct db_writer *db, unsigned int jobs)
{
	struct compact_writer *writer = calloc(1, sizeof(*writer));

	*opened = writer;
	if (!writer)
		return -ENOMEM;
	writer->db = db;
	writer->stored_id = writer->highest_id = writer->comm_id = -1;
	call_sorter__init(&writer->long_calls, db_writer__folder(db));
	writer->queue = stripe_queue__new(db, jobs);
	if (!writer->queue || sample_builder__start(&writer->samples) ||
	    vector__reserve(&writer->calls.rows, MAX_STRIPE_CALLS))
		return -ENOMEM;
	return compact_writer__add_samples(writer, &(struct sample_row){ 0 }, 1) ?:
		       compact_writer__add_calls(writer, &(struct call_row){ 0 }, 1);
}

static int compact_writer__end_sample_stripe(struct compact_writer *writer)
{
	if (!writer->samples.samples.rows)
		return 0;
	return stripe_queue__add_samples(writer->queue, &writer->samples.samples) ?:
		       sample_builder__start(&writer->samples);
}

int compact_writer__sample_builder(struct compact_writer *writer, size_t rows,
				   struct sample_builder **builder)
{
	*builder = &writer->samples;
	if (sample_builder__has_room(*builder, rows))
		return 0;
	return db_writer__check(writer->db, compact_writer__end_sample_stripe(writer));
}

int compact_writer__add_samples(struct compact_writer *writer, const struct sample_row *rows,
				size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct sample_builder *builder;
		int err = compact_writer__sample_builder(writer, 1, &builder);

		if (!err)
			err = sample_builder__add(builder, &rows[i]);
		if (err)
			return err;
	}
	return 0;
}

static int compact_writer__end_call_stripe(struct compact_writer *writer, enum sequence sequence)
{
	int err;

	if (!writer->calls.rows.count)
		return 0;
	err = stripe_queue__add_calls(writer->queue, sequence, &writer->calls);
	if (err)
		return err;
	writer->stored_id = writer->highest_id;
	writer->calls.rows.count = 0;
	return vector__reserve(&writer->calls.rows, MAX_STRIPE_CALLS);
}

static inline int compact_writer__add_to_stripe(struct compact_writer *writer,
						enum sequence sequence, const struct call_row *call)
{
	writer->calls.rows.items[writer->calls.rows.count++] = *call;
	writer->highest_id = max(writer->highest_id, call->id);
	if (likely(writer->calls.rows.count < MAX_STRIPE_CALLS))
		return 0;
	return compact_writer__end_call_stripe(writer, sequence);
}

static inline bool is_long(const struct call_row *call)
{
	return call->branch_count >= LONG_CALL_BRANCHES ||
	       outline__crosses(call->call_id, call->return_id, OUTLINE_COARSE_SAMPLES) ||
	       outline__crosses(call->call_time, call->return_time, OUTLINE_NANOSECONDS);
}

static inline int compact_writer__add_call(struct compact_writer *writer,
					   const struct call_row *call)
{
	if (unlikely(call->comm_id != writer->comm_id)) {
		int err = db_writer__note_references(writer->db, TABLE_CALLS, &call->id, 1);

		if (err)
			return err;
		writer->comm_id = call->comm_id;
	}
	if (unlikely(call->id <= writer->stored_id || is_long(call)))
		return call_sorter__add(&writer->long_calls, call);
	return compact_writer__add_to_stripe(writer, SEQUENCE_CALLS, call);
}

int compact_writer__add_calls(struct compact_writer *writer, const struct call_row *rows,
			      size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = compact_writer__add_call(writer, &rows[i]);
	return db_writer__check(writer->db, err);
}

static int add_long_call(void *writer, const struct call_row *call)
{
	return compact_writer__add_to_stripe(writer, SEQUENCE_LONG_CALLS, call);
}

static int compact_writer__end_sequences(struct compact_writer *writer)
{
	int err = compact_writer__end_sample_stripe(writer);

	if (err)
		return err;
	err = compact_writer__end_call_stripe(writer, SEQUENCE_CALLS);
	if (err)
		return err;
	err = call_sorter__finish(&writer->long_calls, add_long_call, writer);
	if (err)
		return err;
	return compact_writer__end_call_stripe(writer, SEQUENCE_LONG_CALLS);
}

int compact_writer__finish(struct compact_writer *writer)
{
	int err = compact_writer__end_sequences(writer) ?: stripe_queue__finish(writer->queue);

	return db_writer__check(writer->db, err);
}

void compact_writer__close(struct compact_writer *writer)
{
	if (!writer)
		return;
	stripe_queue__delete(writer->queue);
	sample_rows__free(&writer->samples.samples);
	vector__free(&writer->calls.rows);
	call_sorter__free(&writer->long_calls);
	free(writer);
}
