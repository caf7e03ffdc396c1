// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/timeline.h"

/* With rounds the budget is a last resort; without them it is always used up. */
#define BUDGET_WITH_ROUNDS (256 << 20)
#define BUDGET_WITHOUT_ROUNDS (64 << 20)
/* How much to read from one file of a directory before looking at the others. */
#define TURN_SIZE (32 << 10)

void timeline__start(struct timeline *timeline, struct catalog *catalog)
{
	timeline->catalog = catalog;
	/* Where only samples have times, sorting would move them past their maps. */
	timeline->sorts = catalog->events.all.items[0]->attr.sample_id_all;
	timeline->obeys_rounds = catalog->has_rounds && timeline->lanes.count == 1;
	timeline->order.budget = timeline->obeys_rounds ? BUDGET_WITH_ROUNDS :
							  BUDGET_WITHOUT_ROUNDS;
}

/* The file that is furthest behind. */
static struct lane *choose_lane(struct timeline *timeline)
{
	struct lane *lanes = timeline->lanes.items;

	if (!timeline->turn_left) {
		timeline->turn_left = TURN_SIZE;
		timeline->lane = 0;
		for (size_t i = 1; i < timeline->lanes.count; i++)
			if (lanes[i].time < lanes[timeline->lane].time)
				timeline->lane = i;
	}
	return &lanes[timeline->lane];
}

static int end_lane(struct timeline *timeline, struct lane *lane)
{
	stream__free(&lane->stream);
	memmove(lane, lane + 1, (vector__last(&timeline->lanes) - lane) * sizeof(*lane));
	timeline->turn_left = 0;
	return --timeline->lanes.count ? 0 : order__end_input(&timeline->order);
}

/* Returns 1 for a record that is not to be sorted. */
static int read_one(struct timeline *timeline, struct raw_record *raw)
{
	struct recording_info *info = &timeline->catalog->info;
	struct lane *lane = choose_lane(timeline);
	const struct frames *frames = &lane->stream.frames;
	uint64_t before = frames->at;
	int result = stream__next(&lane->stream, raw);

	if (result <= 0)
		return result ?: end_lane(timeline, lane);
	info->bytes_read += frames->at - before;
	if (unlikely(raw->type > RECORD_TYPE_DEFERRED_CALLCHAIN)) {
		if (raw->type == TOOL_AUXTRACE)
			info->bytes_read -= frames->payload_size;
		info->unknown_records += !record_type__is_known(raw->type);
		if (raw->type == TOOL_FINISHED_ROUND && timeline->obeys_rounds)
			return order__end_round(&timeline->order);
		return 0;
	}
	events__identify(&timeline->catalog->events, raw);
	if (!raw->time || !timeline->sorts)
		return 1;
	lane->time = raw->time;
	timeline->turn_left -= min(timeline->turn_left, raw->size);
	return order__add(&timeline->order, raw);
}

int timeline__next(struct timeline *timeline, const struct raw_record **raw)
{
	while (!(*raw = order__take(&timeline->order))) {
		int result;

		if (!timeline->lanes.count)
			return 0;
		*raw = &timeline->unsorted;
		result = read_one(timeline, &timeline->unsorted);
		if (result)
			return result;
	}
	timeline->catalog->info.late_records += (*raw)->time < timeline->time;
	timeline->time = (*raw)->time;
	return 1;
}

int timeline__uncover(struct timeline *timeline, const struct raw_record *raw, size_t hidden_size)
{
	struct cursor rest = raw_record__body(raw);
	struct raw_record piece = *raw;
	int err = 0;

	piece.was_hidden = true;
	piece.size -= hidden_size;
	while (!err && (piece.body = cursor__take(&rest, piece.size))) {
		struct perf_event_header header = record_header__read(&rest);

		if (piece.type <= RECORD_TYPE_DEFERRED_CALLCHAIN) {
			events__identify(&timeline->catalog->events, &piece);
			err = order__add(&timeline->order, &piece);
		}
		if (!record_header__is_sane(header))
			break;
		piece.type = header.type;
		piece.misc = header.misc;
		piece.size = header.size - RECORD_HEADER_SIZE;
	}
	return err ?: order__close_run(&timeline->order);
}

void timeline__free(struct timeline *timeline)
{
	vector__for_each(lane, &timeline->lanes)
		stream__free(&lane->stream);
	vector__free(&timeline->lanes);
	order__free(&timeline->order);
}
