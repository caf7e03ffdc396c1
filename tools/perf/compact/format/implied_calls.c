// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/implied_calls.h"

#include <errno.h>

#include "base/huge_pages.h"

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

/* What the loop over the samples needs of a template. */
struct template_effect {
	uint64_t insns;
	uint64_t mark;
};

/* The sums over the samples so far. */
struct running_totals {
	uint64_t time, insns, cycles;
};

struct replay {
	const struct sample_marks *marks;
	const struct stripe *samples;
	struct template_effect *effects; /* by template */
	/*
	 * Every call that has opened. Until it closes, its return_id is 0, its return_time
	 * is the position of its parent here, and its costs are the totals at its start.
	 */
	VECTOR(struct call_row) calls;
	int64_t top; /* the position of the innermost open call; -1 for the segment's top call */
};

#define SAMPLE(replay, member, row) stripe__value((replay)->samples, SAMPLE_COLUMN(member), row)

static inline int open_call(struct replay *replay, size_t sample, uint64_t mark, uint64_t id,
			    const struct call_segment *segment, struct running_totals now)
{
	int64_t sample_id = SAMPLE(replay, id, sample);
	struct call_row *call;

	if (vector__reserve(&replay->calls, replay->calls.count + 1))
		return -ENOMEM;
	call = &replay->calls.items[replay->calls.count];
	call->id = (int64_t)id;
	call->parent_id = replay->top < 0 ? segment->top_call : replay->calls.items[replay->top].id;
	call->thread_id = SAMPLE(replay, thread_id, sample);
	call->comm_id = SAMPLE(replay, comm_id, sample);
	call->parent_call_path_id = SAMPLE(replay, call_path_id, sample);
	call->call_path_id = SAMPLE(replay, call_path_id, sample + 1);
	call->call_time = (int64_t)now.time;
	call->call_id = mark & ROW_AFTER_STUB ? sample_id - 1 : sample_id;
	call->flags = mark & ROW_TAIL_CALL ? TAIL_CALL_FLAGS : 0;
	call->branch_count = (int64_t)sample;
	call->insn_count = (int64_t)now.insns;
	call->cyc_count = (int64_t)now.cycles;
	call->return_id = 0;
	call->return_time = replay->top;
	replay->top = (int64_t)replay->calls.count++;
	return 0;
}

static inline int close_calls(struct replay *replay, size_t sample, uint64_t count,
			      struct running_totals now)
{
	for (; count; count--) {
		struct call_row *call;

		if (replay->top < 0)
			return -EBADMSG;
		call = &replay->calls.items[replay->top];
		replay->top = call->return_time;
		call->return_id = SAMPLE(replay, id, sample);
		call->return_time = (int64_t)now.time;
		call->branch_count = (int64_t)sample - call->branch_count;
		call->insn_count = (int64_t)(now.insns - call->insn_count);
		call->cyc_count = (int64_t)(now.cycles - call->cyc_count);
	}
	return 0;
}

static int replay_segment(struct replay *replay, const struct call_segment *segment, size_t end)
{
	const struct stripe_column *times = &replay->samples->columns[SAMPLE_COLUMN(time)];
	const int64_t *cycles = replay->samples->columns[SAMPLE_COLUMN(cyc_count)].values;
	const uint32_t *templates = replay->marks->template_of_row, *stamps = times->positions;
	struct running_totals now = { .time = segment->least_time };
	const struct template_effect *effects = replay->effects;
	uint64_t last_call = segment->last_call;
	uint32_t quiet_stamp = UINT32_MAX; /* one whose time is counted, and that has no cycles */
	int err = 0;

	replay->top = -1;
	for (size_t sample = segment->row; sample < end && !err; sample++) {
		struct template_effect effect = effects[templates[sample]];

		now.insns += effect.insns;
		if (unlikely(stamps[sample] != quiet_stamp)) {
			uint32_t stamp = stamps[sample];

			now.time = max(now.time, (uint64_t)times->values[stamp]);
			now.cycles += cycles[stamp];
			quiet_stamp = cycles[stamp] ? UINT32_MAX : stamp;
		}
		if (!effect.mark)
			continue;
		/* A call that opens at the segment's last sample cannot close in it. */
		if (!(effect.mark & ROW_OPENS))
			err = close_calls(replay, sample, effect.mark, now);
		else if (sample + 1 < end)
			err = open_call(replay, sample, effect.mark, ++last_call, segment, now);
	}
	return err;
}

static int replay_segments(struct replay *replay, struct stripe *samples)
{
	const struct sample_marks *marks = replay->marks;
	const int64_t *insns = samples->columns[SAMPLE_COLUMN(insn_count)].values;
	int err = 0;

	replay->effects = stripe__alloc(samples, marks->template_count, sizeof(*replay->effects));
	if (!replay->effects)
		return -ENOMEM;
	for (size_t i = 0; i < marks->template_count; i++)
		replay->effects[i] = (struct template_effect){ insns[marks->site_of_template[i]],
							       marks->of_template[i] };
	for (size_t i = 0; i < marks->segment_count && !err; i++) {
		const struct call_segment *segment = &marks->segments[i];

		err = replay_segment(replay, segment,
				     i + 1 < marks->segment_count ? (size_t)segment[1].row :
								    samples->rows);
	}
	return err;
}

/* Makes the calls that closed the rows of @stripe. They stay where they are. */
static int list_closed_calls(struct stripe *stripe, const struct call_row *calls, size_t count)
{
	uint32_t *positions = stripe__alloc(stripe, stripe->rows, sizeof(*positions));
	int64_t last_id = -1;
	size_t rows = 0;

	if (!positions)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		if (!calls[i].return_id)
			continue;
		if (rows == stripe->rows || calls[i].id <= last_id)
			return -EBADMSG;
		last_id = calls[i].id;
		positions[rows++] = i * CALL_COLUMNS;
	}
	if (!rows || rows != stripe->rows)
		return -EBADMSG;
	for (size_t column = 0; column < CALL_COLUMNS; column++)
		stripe->columns[column] = (struct stripe_column){
			.values = (const int64_t *)calls + column, .positions = positions
		};
	return 0;
}

static int replay_stripe(struct stripe *calls, struct stripe *samples,
			 const struct sample_marks *marks)
{
	struct replay replay = { .marks = marks, .samples = samples };
	int err;

	/* With room for the calls that stay open. */
	replay.calls.capacity = calls->rows + calls->rows / 8;
	/* Faulting in pages of 4 KiB would take as long as the replay. */
	replay.calls.items = huge_pages__alloc(replay.calls.capacity * sizeof(struct call_row));
	if (!replay.calls.items)
		return -ENOMEM;
	err = replay_segments(&replay, samples);
	if (stripe__adopt(calls, replay.calls.items, replay.calls.count * sizeof(struct call_row)))
		return -ENOMEM;
	if (err)
		return err;
	return list_closed_calls(calls, replay.calls.items, replay.calls.count);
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
