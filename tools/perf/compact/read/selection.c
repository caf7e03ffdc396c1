// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The conditions on the id give a span of rows, by binary search. Each of the others
 * then narrows that. A join asks the same stripe for one value after another, so a
 * stripe that is asked often gets hash chains for that column.
 */
#include "compact/read/selection.h"

#include <string.h>

#include "base/hash.h"

#define CHAIN_BUCKETS (1 << 15)
/* Making the chains costs about as much as this many searches without them. */
#define LOOKUPS_BEFORE_CHAINS 4
/* Below this many rows, looking at each is quick enough. */
#define SHORT_SPAN 256

static void select_span(struct selection *selection, const struct stripe *stripe,
			const struct stripe_summary *summary, const struct condition *conditions,
			size_t count)
{
	int64_t low = summary->low[0], high = summary->high[0];
	size_t end = stripe->rows;

	for (size_t i = 0; i < count; i++) {
		if (!conditions[i].column) {
			low = max(low, conditions[i].low);
			high = min(high, conditions[i].high);
		}
	}
	selection->is_span = true;
	selection->first = low > summary->low[0] ? stripe__lower_bound(stripe, low) : 0;
	if (high < summary->high[0])
		end = stripe__lower_bound(stripe, high + 1);
	selection->count = end > selection->first ? end - selection->first : 0;
}

static size_t bucket_of(int64_t value)
{
	return hash__mix(value, 0) % CHAIN_BUCKETS;
}

static int make_chains(struct cached_stripe *cached, size_t column)
{
	struct row_chains *chains = &cached->chains;
	struct stripe *stripe = &cached->stripe;

	if (!chains->first) {
		chains->first = stripe__alloc(stripe, CHAIN_BUCKETS + stripe->rows,
					      sizeof(uint32_t));
		if (!chains->first)
			return -ENOMEM;
		chains->next = chains->first + CHAIN_BUCKETS;
	}
	memset(chains->first, 0, CHAIN_BUCKETS * sizeof(uint32_t));
	for (size_t row = stripe->rows; row--;) {
		uint32_t *first = &chains->first[bucket_of(stripe__value(stripe, column, row))];

		chains->next[row] = *first;
		*first = row + 1;
	}
	chains->chained_column = column;
	return 0;
}

static bool has_chains(const struct cached_stripe *cached, size_t column)
{
	return cached->chains.first && cached->chains.chained_column == column;
}

/* Counts a search for one value of @column, and makes chains if there have been enough. */
static int note_lookup(struct cached_stripe *cached, size_t column)
{
	struct row_chains *chains = &cached->chains;

	chains->lookups = chains->column == column ? chains->lookups + 1 : 1;
	chains->column = column;
	if (chains->lookups < LOOKUPS_BEFORE_CHAINS || has_chains(cached, column))
		return 0;
	return make_chains(cached, column);
}

/* These three narrow a selection; the first two need a span. Its list has room for all of it. */

static size_t keep_chained(struct selection *selection, const struct cached_stripe *cached,
			   const struct condition *condition)
{
	const struct row_chains *chains = &cached->chains;
	size_t kept = 0;

	for (uint32_t link = chains->first[bucket_of(condition->low)]; link;
	     link = chains->next[link - 1]) {
		size_t row = link - 1;

		if (row - selection->first < selection->count &&
		    stripe__value(&cached->stripe, condition->column, row) == condition->low)
			selection->rows.items[kept++] = row;
	}
	return kept;
}

static size_t keep_listed_ids(struct selection *selection, const struct stripe *stripe,
			      const struct condition *condition)
{
	int64_t first_id = stripe__value(stripe, 0, selection->first);
	size_t kept = 0;

	for (size_t i = condition__lower_bound(condition, first_id); i < condition->list.count;
	     i++) {
		size_t row = stripe__lower_bound(stripe, condition->list.items[i]);

		if (row - selection->first >= selection->count)
			break;
		if (stripe__value(stripe, 0, row) == condition->list.items[i])
			selection->rows.items[kept++] = row;
	}
	return kept;
}

static size_t keep_matching(struct selection *selection, const struct stripe *stripe,
			    const struct condition *condition)
{
	const struct stripe_column column = stripe->columns[condition->column];
	const struct selection before = *selection;
	size_t kept = 0;

	for (size_t i = 0; i < before.count; i++) {
		size_t row = selection__row(&before, i);

		before.rows.items[kept] = row;
		kept += condition__matches(condition, stripe_column__value(&column, row));
	}
	return kept;
}

static int narrow(struct selection *selection, struct cached_stripe *cached,
		  const struct condition *condition)
{
	bool is_long_span = selection->is_span && selection->count > SHORT_SPAN;
	bool is_lookup = is_long_span && condition->column && condition->low == condition->high;

	if (vector__reserve(&selection->rows, selection->count) ||
	    (is_lookup && note_lookup(cached, condition->column)))
		return -ENOMEM;
	if (is_lookup && has_chains(cached, condition->column))
		selection->count = keep_chained(selection, cached, condition);
	else if (is_long_span && !condition->column && condition->has_list)
		selection->count = keep_listed_ids(selection, &cached->stripe, condition);
	else
		selection->count = keep_matching(selection, &cached->stripe, condition);
	selection->is_span = false;
	return 0;
}

/* Whether every row of the span meets the condition. */
static bool is_met_already(const struct condition *condition, const struct stripe_summary *summary)
{
	size_t column = condition->column;

	if (condition->has_list)
		return false;
	return !column ||
	       (condition->low <= summary->low[column] && condition->high >= summary->high[column]);
}

int selection__find(struct selection *selection, struct cached_stripe *cached,
		    const struct stripe_summary *summary, const struct condition *conditions,
		    size_t condition_count)
{
	int err = 0;

	select_span(selection, &cached->stripe, summary, conditions, condition_count);
	for (size_t i = 0; i < condition_count && selection->count && !err; i++)
		if (!is_met_already(&conditions[i], summary))
			err = narrow(selection, cached, &conditions[i]);
	return err;
}
