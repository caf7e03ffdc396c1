// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/implied_calls.h"

#include <errno.h>

/* perf's flags for a call that a jump entered. */
#define TAIL_CALL_FLAGS 6

static void set_range(struct stripe_summary *summary, size_t column, int64_t low, int64_t high)
{
	summary->low[column] = low;
	summary->high[column] = high;
}

static void copy_range(struct stripe_summary *summary, size_t column,
		       const struct stripe_summary *samples, size_t sample_column)
{
	set_range(summary, column, samples->low[sample_column], samples->high[sample_column]);
}

static void add_key(struct key_set *keys, size_t column, int64_t value)
{
	key_set__add(keys, index__key(TABLE_CALLS, column, value));
}

/* A call's last sample closes it or makes a tail call, and its parent takes the sample before it. */
static void add_template_keys(const struct sample_rows *samples, struct key_set *keys)
{
	vector__for_each(template, &samples->templates) {
		const struct sample_site *site = &samples->sites.items[template->site];
		bool opens = template->mark & ROW_OPENS;

		if (!template->mark)
			continue;
		add_key(keys, CALL_COLUMN(thread_id), site->values[SAMPLE_COLUMN(thread_id)]);
		if (opens)
			add_key(keys, CALL_COLUMN(parent_call_path_id), template->path);
		if (!opens || (template->mark & ROW_TAIL_CALL))
			add_key(keys, CALL_COLUMN(call_path_id), template->path);
	}
}

/* The calls are never made here, so the ranges are bounds and not the exact extremes. */
void implied_calls__summarize(const struct sample_rows *samples,
			      const struct stripe_summary *sample_summary,
			      struct stripe_summary *summary, struct key_set *keys)
{
	const struct implied_bounds *bounds = &samples->implied;
	int64_t first_id = samples->segments.items[0].last_call + 1;

	summary->rows = bounds->calls;
	set_range(summary, CALL_COLUMN(id), first_id, bounds->last_call);
	set_range(summary, CALL_COLUMN(parent_id), 0, bounds->last_call);
	copy_range(summary, CALL_COLUMN(thread_id), sample_summary, SAMPLE_COLUMN(thread_id));
	copy_range(summary, CALL_COLUMN(comm_id), sample_summary, SAMPLE_COLUMN(comm_id));
	copy_range(summary, CALL_COLUMN(call_path_id), sample_summary, SAMPLE_COLUMN(call_path_id));
	copy_range(summary, CALL_COLUMN(parent_call_path_id), sample_summary,
		   SAMPLE_COLUMN(call_path_id));
	copy_range(summary, CALL_COLUMN(call_time), sample_summary, SAMPLE_COLUMN(time));
	copy_range(summary, CALL_COLUMN(return_id), sample_summary, SAMPLE_COLUMN(id));
	set_range(summary, CALL_COLUMN(call_id), sample_summary->low[0] - 1,
		  sample_summary->high[0]);
	set_range(summary, CALL_COLUMN(branch_count), 0, bounds->most_branches);
	set_range(summary, CALL_COLUMN(insn_count), 0, bounds->most_insns);
	set_range(summary, CALL_COLUMN(cyc_count), 0,
		  sample_summary->high[SAMPLE_COLUMN(cyc_count)] ? INT64_MAX : 0);
	set_range(summary, CALL_COLUMN(flags), 0, TAIL_CALL_FLAGS);
	vector__for_each(segment, &samples->segments) {
		if (segment->least_time)
			stripe_summary__include(summary, CALL_COLUMN(call_time),
						segment->least_time);
		if (segment->top_call < first_id)
			add_key(keys, CALL_COLUMN(parent_id), segment->top_call);
	}
	copy_range(summary, CALL_COLUMN(return_time), summary, CALL_COLUMN(call_time));
	add_template_keys(samples, keys);
}

#define NOT_IMPLIED UINT32_MAX

struct open_call {
	uint64_t id;
	uint32_t row; /* among the calls, or NOT_IMPLIED */
};

struct replay {
	const struct sample_marks *marks;
	const struct stripe *samples;
	size_t rows, row_limit; /* of the calls */
	int64_t *columns[CALL_COLUMNS];

	/* Each has room for a value for every sample, and one more. */
	uint32_t *unclosed; /* the samples that open a call which outlasts the segment, ascending */
	struct open_call *stack; /* stack[0] is the segment's caller */

	/* These go on through one segment. */
	struct open_call *top;
	uint64_t last_call, time, insns, cycles;
};

#define CALL(replay, member, row) (replay)->columns[CALL_COLUMN(member)][row]
#define SAMPLE(replay, member, row) stripe__value((replay)->samples, SAMPLE_COLUMN(member), row)

static inline uint8_t mark_of(const struct sample_marks *marks, size_t sample)
{
	return marks->of_template[marks->template_of_row[sample]];
}

/* Lists the unclosed calls, and then @end. -EBADMSG if more calls close than are open. */
static int find_unclosed(struct replay *replay, size_t first, size_t end)
{
	size_t depth = 0;

	for (size_t sample = first; sample < end; sample++) {
		size_t mark = mark_of(replay->marks, sample);
		size_t closed = mark & ROW_OPENS ? 0 : mark;

		if (closed > depth)
			return -EBADMSG;
		replay->unclosed[depth] = sample;
		depth += (size_t) !!(mark & ROW_OPENS) - closed;
	}
	replay->unclosed[depth] = end;
	return 0;
}

/* Until the call closes, its costs hold the running sums at its start. */
static inline void open_call(struct replay *replay, size_t sample, uint8_t mark)
{
	size_t row = replay->rows++;
	int64_t id = SAMPLE(replay, id, sample);

	CALL(replay, id, row) = (int64_t)replay->last_call;
	CALL(replay, parent_id, row) = (int64_t)replay->top->id;
	CALL(replay, thread_id, row) = SAMPLE(replay, thread_id, sample);
	CALL(replay, comm_id, row) = SAMPLE(replay, comm_id, sample);
	CALL(replay, parent_call_path_id, row) = SAMPLE(replay, call_path_id, sample);
	CALL(replay, call_path_id, row) = SAMPLE(replay, call_path_id, sample + 1);
	CALL(replay, call_time, row) = (int64_t)replay->time;
	CALL(replay, call_id, row) = mark & ROW_AFTER_STUB ? id - 1 : id;
	CALL(replay, flags, row) = mark & ROW_TAIL_CALL ? TAIL_CALL_FLAGS : 0;
	CALL(replay, branch_count, row) = (int64_t)sample;
	CALL(replay, insn_count, row) = (int64_t)replay->insns;
	CALL(replay, cyc_count, row) = (int64_t)replay->cycles;
	*++replay->top = (struct open_call){ replay->last_call, row };
}

static inline void close_call(struct replay *replay, size_t sample)
{
	size_t row = replay->top--->row;

	CALL(replay, return_id, row) = SAMPLE(replay, id, sample);
	CALL(replay, return_time, row) = (int64_t)replay->time;
	CALL(replay, branch_count, row) = (int64_t)sample - CALL(replay, branch_count, row);
	CALL(replay, insn_count, row) = (int64_t)(replay->insns - CALL(replay, insn_count, row));
	CALL(replay, cyc_count, row) = (int64_t)(replay->cycles - CALL(replay, cyc_count, row));
}

static int replay_segment(struct replay *replay, const struct call_segment *segment, size_t end)
{
	const struct stripe_column *columns = replay->samples->columns;
	const struct stripe_column insns = columns[SAMPLE_COLUMN(insn_count)];
	const struct stripe_column times = columns[SAMPLE_COLUMN(time)];
	const int64_t *cycles = columns[SAMPLE_COLUMN(cyc_count)].values;
	const uint32_t *unclosed = replay->unclosed;

	replay->top = replay->stack;
	*replay->top = (struct open_call){ segment->top_call, NOT_IMPLIED };
	replay->last_call = segment->last_call;
	replay->time = segment->least_time;
	for (size_t sample = segment->row; sample < end; sample++) {
		uint32_t stamp = times.positions[sample];
		uint8_t mark = mark_of(replay->marks, sample);

		replay->insns += insns.values[insns.positions[sample]];
		replay->cycles += cycles[stamp];
		replay->time = max(replay->time, (uint64_t)times.values[stamp]);
		if (!(mark & ROW_OPENS)) {
			while (mark--)
				close_call(replay, sample);
			continue;
		}
		replay->last_call++;
		if (sample == *unclosed) {
			unclosed++;
			*++replay->top = (struct open_call){ replay->last_call, NOT_IMPLIED };
		} else if (replay->rows < replay->row_limit) {
			open_call(replay, sample, mark);
		} else {
			return -EBADMSG;
		}
	}
	return 0;
}

static int replay_segments(struct replay *replay)
{
	const struct sample_marks *marks = replay->marks;

	for (size_t i = 0; i < marks->segment_count; i++) {
		const struct call_segment *segment = &marks->segments[i];
		size_t end = i + 1 < marks->segment_count ? (size_t)segment[1].row :
							    replay->samples->rows;
		int err = find_unclosed(replay, segment->row, end) ?:
				  replay_segment(replay, segment, end);

		if (err)
			return err;
	}
	if (replay->rows != replay->row_limit)
		return -EBADMSG;
	for (size_t row = 1; row < replay->rows; row++)
		if (CALL(replay, id, row) <= CALL(replay, id, row - 1))
			return -EBADMSG;
	return 0;
}

static int replay_stripe(struct stripe *calls, struct stripe *samples,
			 const struct sample_marks *marks)
{
	struct replay replay = { marks, samples, .row_limit = calls->rows };

	replay.unclosed = stripe__alloc(samples, samples->rows + 1, sizeof(*replay.unclosed));
	replay.stack = stripe__alloc(samples, samples->rows + 1, sizeof(*replay.stack));
	if (!replay.unclosed || !replay.stack ||
	    stripe__add_columns(calls, CALL_COLUMNS, replay.columns))
		return -ENOMEM;
	return replay_segments(&replay);
}

int implied_calls__decode(struct stripe *stripe, struct unpacker *unpacker)
{
	struct stripe samples = { 0 };
	struct sample_marks marks;
	int err;

	if (stripe->rows > MAX_STRIPE_SAMPLES)
		return -EBADMSG;
	err = sample_stripe__decode(&samples, &marks, unpacker) ?:
		      replay_stripe(stripe, &samples, &marks);
	stripe__free(&samples);
	return err;
}
