// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/call_stripe.h"

#include <errno.h>
#include <string.h>

/*
 * Each value is stored less a prediction. "The caller" is the innermost open call, or if none
 * is open, the parent of the last call that opened when none was.
 */
enum stored_column {
	CLOSED_BEFORE, /* how many calls close before this one opens */
	ID, /* less the last call's, less 1 */
	PARENT_ID, /* less the caller's id */
	PARENT_PATH, /* less the caller's path */
	PATH, /* less the parent's path */
	THREAD, /* less the last call's */
	COMM, /* less the last call's */
	CALL_SAMPLE, /* less the sample id of the last event */
	CALL_TIME, /* less the time of the last event */

	RETURN_SAMPLE, /* less the sample id of the last event */
	RETURN_TIME, /* less the time of the last event */
	BRANCHES, /* less the samples from the call to the return */
	INSNS, /* less those of the calls that were opened on top of it */
	CYCLES, /* likewise */
	FLAGS,
	STORED_COLUMNS,
};

struct open_call {
	uint64_t id, path;
	uint64_t callee_insns, callee_cycles; /* of the calls that have closed on top of it */
	size_t row;
};

/* What the encoder and the decoder both know. */
struct context {
	struct open_call *stack; /* stack[0] stands for a caller that is not open, and has no row */
	struct open_call *top;
	uint64_t id, thread, comm; /* of the last call that opened */
	uint64_t sample, time; /* of the last event */
};

static int context__init(struct context *context, size_t rows)
{
	*context = (struct context){ .stack = malloc((rows + 1) * sizeof(*context->stack)),
				     .id = -1 };
	if (!context->stack)
		return -ENOMEM;
	context->top = context->stack;
	*context->top = (struct open_call){ 0 };
	return 0;
}

static inline void context__open(struct context *context, const struct call_row *call, size_t row)
{
	if (context->top == context->stack) {
		context->top->id = call->parent_id;
		context->top->path = call->parent_call_path_id;
	}
	*++context->top = (struct open_call){ call->id, call->call_path_id, .row = row };
	context->id = call->id;
	context->thread = call->thread_id;
	context->comm = call->comm_id;
	context->sample = call->call_id;
	context->time = call->call_time;
}

static inline void context__close(struct context *context, const struct call_row *call)
{
	context->top--;
	context->top->callee_insns += call->insn_count;
	context->top->callee_cycles += call->cyc_count;
	context->sample = call->return_id;
	context->time = call->return_time;
}

static inline void encode_closing(struct context *context, struct column_writer *stored,
				  const struct call_row *calls)
{
	const struct open_call *open = context->top;
	const struct call_row *call = &calls[open->row];

	column__put(&stored[RETURN_SAMPLE], call->return_id - context->sample);
	column__put(&stored[RETURN_TIME], call->return_time - context->time);
	column__put(&stored[BRANCHES],
		    call->branch_count - ((uint64_t)call->return_id - call->call_id));
	column__put(&stored[INSNS], call->insn_count - open->callee_insns);
	column__put(&stored[CYCLES], call->cyc_count - open->callee_cycles);
	column__put(&stored[FLAGS], call->flags);
	context__close(context, call);
}

static inline void encode_opening(struct context *context, struct column_writer *stored,
				  const struct call_row *calls, size_t row)
{
	const struct call_row *call = &calls[row];
	uint64_t closed = 0;

	for (; context->top > context->stack && context->top->id > (uint64_t)call->parent_id;
	     closed++)
		encode_closing(context, stored, calls);
	column__put(&stored[CLOSED_BEFORE], closed);
	column__put(&stored[ID], call->id - context->id - 1);
	column__put(&stored[PARENT_ID], call->parent_id - context->top->id);
	column__put(&stored[PARENT_PATH], call->parent_call_path_id - context->top->path);
	column__put(&stored[PATH], (uint64_t)call->call_path_id - call->parent_call_path_id);
	column__put(&stored[THREAD], call->thread_id - context->thread);
	column__put(&stored[COMM], call->comm_id - context->comm);
	column__put(&stored[CALL_SAMPLE], call->call_id - context->sample);
	column__put(&stored[CALL_TIME], call->call_time - context->time);
	context__open(context, call, row);
}

static void summarize(const struct call_row *calls, size_t count, struct stripe_summary *summary)
{
	stripe_summary__start(summary, count);
	for (size_t row = 0; row < count; row++)
#pragma GCC unroll 16
		for (size_t column = 0; column < CALL_COLUMNS; column++)
			stripe_summary__include(summary, column,
						((const int64_t *)&calls[row])[column]);
}

#define ADD_KEY(keys, call, member) \
	key_set__add(keys, index__key(TABLE_CALLS, CALL_COLUMN(member), (call)->member))

static inline void add_keys(struct key_set *keys, const struct call_row *call,
			    const struct stripe_summary *summary)
{
	ADD_KEY(keys, call, thread_id);
	ADD_KEY(keys, call, call_path_id);
	ADD_KEY(keys, call, parent_call_path_id);
	if (call->parent_id < summary->low[0] || call->parent_id > summary->high[0])
		ADD_KEY(keys, call, parent_id);
}

static int compare_ids(const void *a, const void *b, void *rows)
{
	const struct call_row *calls = rows;

	return three_way(calls[*(const uint32_t *)a].id, calls[*(const uint32_t *)b].id);
}

/* The positions of the calls, in order of id. The caller frees them. NULL when out of memory. */
static uint32_t *order_by_id(const struct call_row *calls, const struct stripe_summary *summary)
{
	size_t count = summary->rows, span = summary->high[0] - summary->low[0] + 1, found = 0;
	bool is_dense = span <= 4 * count;
	uint32_t *order = calloc(is_dense ? span : count, sizeof(*order));

	if (!order)
		return NULL;
	if (!is_dense) {
		for (size_t i = 0; i < count; i++)
			order[i] = i;
		qsort_r(order, count, sizeof(*order), compare_ids, (void *)calls);
		return order;
	}
	/* Each call goes straight to the slot of its id, and then the gaps are closed. */
	for (size_t i = 0; i < count; i++)
		order[calls[i].id - summary->low[0]] = i + 1;
	for (size_t slot = 0; slot < span; slot++)
		if (order[slot])
			order[found++] = order[slot] - 1;
	return order;
}

int call_stripe__encode(const struct call_row *calls, size_t count, struct packer *packer,
			struct stripe_summary *summary, struct key_set *keys)
{
	struct column_writer *stored = packer__add_columns(packer, STORED_COLUMNS, count);
	struct context context;
	uint32_t *order;

	summarize(calls, count, summary);
	order = order_by_id(calls, summary);
	if (!stored || !order || context__init(&context, count)) {
		free(order);
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++) {
		encode_opening(&context, stored, calls, order[i]);
		add_keys(keys, &calls[order[i]], summary);
	}
	while (context.top > context.stack)
		encode_closing(&context, stored, calls);
	free(context.stack);
	free(order);
	return 0;
}

/* The decoded stripe has an array for each column, so that a filter reads only its own. */
#define VALUE(columns, member, row) (columns)[CALL_COLUMN(member)][row]
#define NEXT(column, prediction) ((int64_t)(column__get(&stored[column]) + (prediction)))

static inline void decode_closing(struct context *context, struct column_reader *stored,
				  int64_t *const *columns)
{
	const struct open_call *open = context->top;
	size_t row = open->row;
	struct call_row call;

	VALUE(columns, return_id, row) = call.return_id = NEXT(RETURN_SAMPLE, context->sample);
	VALUE(columns, return_time, row) = call.return_time = NEXT(RETURN_TIME, context->time);
	VALUE(columns, branch_count,
	      row) = NEXT(BRANCHES, (uint64_t)call.return_id - VALUE(columns, call_id, row));
	VALUE(columns, insn_count, row) = call.insn_count = NEXT(INSNS, open->callee_insns);
	VALUE(columns, cyc_count, row) = call.cyc_count = NEXT(CYCLES, open->callee_cycles);
	VALUE(columns, flags, row) = NEXT(FLAGS, 0);
	context__close(context, &call);
}

static inline int decode_opening(struct context *context, struct column_reader *stored,
				 int64_t *const *columns, size_t row)
{
	uint64_t closed = column__get(&stored[CLOSED_BEFORE]);
	struct call_row call;

	if (closed > (uint64_t)(context->top - context->stack))
		return -EBADMSG;
	while (closed--)
		decode_closing(context, stored, columns);
	VALUE(columns, id, row) = call.id = NEXT(ID, context->id + 1);
	if (call.id <= (int64_t)context->id)
		return -EBADMSG;
	VALUE(columns, parent_id, row) = call.parent_id = NEXT(PARENT_ID, context->top->id);
	VALUE(columns, parent_call_path_id,
	      row) = call.parent_call_path_id = NEXT(PARENT_PATH, context->top->path);
	VALUE(columns, call_path_id, row) = call.call_path_id = NEXT(PATH,
								     call.parent_call_path_id);
	VALUE(columns, thread_id, row) = call.thread_id = NEXT(THREAD, context->thread);
	VALUE(columns, comm_id, row) = call.comm_id = NEXT(COMM, context->comm);
	VALUE(columns, call_id, row) = call.call_id = NEXT(CALL_SAMPLE, context->sample);
	VALUE(columns, call_time, row) = call.call_time = NEXT(CALL_TIME, context->time);
	context__open(context, &call, row);
	return 0;
}

int call_stripe__decode(struct stripe *stripe, struct unpacker *unpacker)
{
	struct column_reader *stored = unpacker__take_columns(unpacker, STORED_COLUMNS);
	int64_t *columns[CALL_COLUMNS];
	struct context context;
	int err = 0;

	if (stripe->rows > MAX_STRIPE_CALLS)
		return -EBADMSG;
	if (stripe__add_columns(stripe, CALL_COLUMNS, columns) ||
	    context__init(&context, stripe->rows))
		return -ENOMEM;
	for (size_t row = 0; row < stripe->rows && !err; row++)
		err = decode_opening(&context, stored, columns, row);
	while (context.top > context.stack)
		decode_closing(&context, stored, columns);
	free(context.stack);
	if (err)
		return err;
	return unpacker__check(unpacker);
}
