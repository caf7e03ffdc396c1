// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/read/call_search.h"

static const size_t start_columns[CLOCK_COUNT] = { CALL_COLUMN(call_time), CALL_COLUMN(call_id) };
static const size_t end_columns[CLOCK_COUNT] = { CALL_COLUMN(return_time), CALL_COLUMN(return_id) };

static struct stretch stretch_of_stripe(const struct stripe_summary *summary, enum call_clock clock)
{
	return (struct stretch){ summary->low[start_columns[clock]],
				 summary->high[end_columns[clock]] };
}

void call_census__add(struct call_census *census, const struct call_census *more)
{
	census->calls += more->calls;
	for (enum call_clock clock = 0; clock < CLOCK_COUNT; clock++) {
		struct stretch *stretch = &census->stretches[clock];

		stretch->first = min(stretch->first, more->stretches[clock].first);
		stretch->last = max(stretch->last, more->stretches[clock].last);
	}
}

static void add_stripes(struct call_census *census, const struct directory *directory,
			enum call_clock clock, struct stretch stretch)
{
	vector__for_each(summary, &directory->stripes) {
		struct call_census own = { summary->rows,
					   { stretch_of_stripe(summary, CLOCK_OF_TIME),
					     stretch_of_stripe(summary, CLOCK_OF_SAMPLES) } };

		if (stretch__overlaps(own.stretches[clock], stretch))
			call_census__add(census, &own);
	}
}

int call_census__take(struct call_census *census, struct store *store, enum call_clock clock,
		      struct stretch stretch)
{
	const struct directory *directory;
	int err = store__directory(store, SEQUENCE_IMPLIED_CALLS, &directory);

	if (!err && !directory->stripes.count)
		err = store__directory(store, SEQUENCE_CALLS, &directory);
	if (!err)
		add_stripes(census, directory, clock, stretch);
	return err;
}

int call_census__last(struct store *store, int64_t last[CLOCK_COUNT])
{
	struct call_census census = CALL_CENSUS_EMPTY;

	for (enum sequence sequence = SEQUENCE_IMPLIED_CALLS; sequence <= SEQUENCE_LONG_CALLS;
	     sequence++) {
		const struct directory *directory;
		int err = store__directory(store, sequence, &directory);

		if (err)
			return err;
		add_stripes(&census, directory, CLOCK_OF_SAMPLES, (struct stretch){ 0, INT64_MAX });
	}
	for (enum call_clock clock = 0; clock < CLOCK_COUNT; clock++)
		last[clock] = census.stretches[clock].last;
	return 0;
}

void call_search__step_by_samples(struct call_search *search, double wanted)
{
	static const int64_t units[] = { [EVERY_CALL] = 1,
					 [FINE_OUTLINE] = OUTLINE_FINE_SAMPLES,
					 [COARSE_OUTLINE] = OUTLINE_COARSE_SAMPLES };
	int64_t unit, times = 1;

	if (wanted >= OUTLINE_COARSE_SAMPLES * 0.75)
		search->detail = COARSE_OUTLINE;
	unit = units[search->detail];
	/* 1, 2, 3, 5, 9, 17... A power of two would keep step with many loops. */
	while ((double)(times * unit) < min(wanted * 0.75, 1e15))
		times = max(2 * times - 1, 2);
	search->steps[CLOCK_OF_SAMPLES] = times * unit;
}

static inline bool crosses(int64_t start, int64_t end, int64_t step)
{
	return step && end > start && outline__crosses(start, end, step);
}

/* Needs only the call's id, and its ends by both clocks. */
static inline bool call_search__wants(const struct call_search *search, const struct call_row *call)
{
	const int64_t *steps = search->steps;

	if (call->id <= 0 ||
	    !stretch__overlaps(stretch__of_call(call, search->clock), search->stretch))
		return false;
	if (!steps[CLOCK_OF_TIME] && !steps[CLOCK_OF_SAMPLES] && !search->least_time)
		return true;
	return crosses(call->call_time, call->return_time, steps[CLOCK_OF_TIME]) ||
	       crosses(call->call_id, call->return_id, steps[CLOCK_OF_SAMPLES]) ||
	       (search->least_time && call->return_time > call->call_time &&
		(uint64_t)call->return_time - call->call_time >= (uint64_t)search->least_time);
}

int call_search__offer(struct call_search *search, const struct call_row *call)
{
	return call_search__wants(search, call) ? search->found(search, call) : 0;
}

static int search_stripe(struct call_search *search, const struct stripe *stripe)
{
	int err = 0;

	for (size_t row = 0; row < stripe->rows && !err; row++) {
		struct call_row call;

		call.id = stripe__value(stripe, CALL_COLUMN(id), row);
		call.call_time = stripe__value(stripe, CALL_COLUMN(call_time), row);
		call.return_time = stripe__value(stripe, CALL_COLUMN(return_time), row);
		call.call_id = stripe__value(stripe, CALL_COLUMN(call_id), row);
		call.return_id = stripe__value(stripe, CALL_COLUMN(return_id), row);
		if (!call_search__wants(search, &call))
			continue;
		for (size_t column = 0; column < CALL_COLUMNS; column++)
			((int64_t *)&call)[column] = stripe__value(stripe, column, row);
		err = search->found(search, &call);
	}
	return err;
}

static int search_sequence(struct call_search *search, struct store *store, enum sequence sequence)
{
	const struct directory *directory;
	int err = store__directory(store, sequence, &directory);

	for (size_t i = 0; !err && i < directory->stripes.count; i++) {
		struct cached_stripe *cached;

		if (!stretch__overlaps(stretch_of_stripe(&directory->stripes.items[i],
							 search->clock),
				       search->stretch))
			continue;
		err = store__get_stripe(store, sequence, i, NULL, &cached);
		if (err)
			break;
		err = search_stripe(search, &cached->stripe);
		if (search->is_last)
			cached_stripe__pass(cached);
		cached_stripe__release(cached);
	}
	return err;
}

int call_search__run(struct call_search *search, struct store *store)
{
	int err = search_sequence(search, store, SEQUENCE_LONG_CALLS);

	if (!err && search->detail != COARSE_OUTLINE)
		err = search_sequence(search, store, SEQUENCE_CALLS);
	if (!err && search->detail == EVERY_CALL)
		err = search_sequence(search, store, SEQUENCE_IMPLIED_CALLS);
	return err;
}
