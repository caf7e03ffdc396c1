// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Ranges overlap, and need not agree on where instructions start: glibc jumps over
 * a lock prefix. So each range is followed from its own start. Ranges and samples
 * are taken in order of address, so nearly every new instruction goes at the end of
 * the sorted list.
 */
#include "source/instruction_counts.h"

#include <errno.h>
#include <string.h>

#include "base/search.h"

struct counter {
	struct instruction_counts *counts;
	struct instruction_reader reader;
	size_t latest; /* the position that was last looked up */
	VECTOR(size_t) visited; /* the positions of the instructions of one range */
};

/* Of the first instruction at or after @address. */
static size_t position_of(const struct counter *counter, uint64_t address)
{
	const struct instruction_count *items = counter->counts->items.items;
	size_t count = counter->counts->items.count;

	if (!count || items[count - 1].address < address)
		return count;
	if (counter->latest + 1 < count && items[counter->latest + 1].address == address)
		return counter->latest + 1;
	return first_where(i, count, items[i].address >= address);
}

/* The pointer is valid until the next call. NULL when out of memory. */
static struct instruction_count *count_at(struct counter *counter, uint64_t address)
{
	struct instruction_counts *counts = counter->counts;
	size_t position = counter->latest = position_of(counter, address);
	struct instruction_count *count;

	if (position < counts->items.count && counts->items.items[position].address == address)
		return &counts->items.items[position];
	if (vector__reserve(&counts->items, counts->items.count + 1))
		return NULL;
	count = &counts->items.items[position];
	memmove(count + 1, count, (counts->items.count++ - position) * sizeof(*count));
	*count = (struct instruction_count){
		.address = address, .instruction = instruction_reader__at(&counter->reader, address)
	};
	return count;
}

static bool is_stub(const struct symbol *symbol)
{
	return symbol && symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_UNKNOWN;
}

static int add_range(struct counter *counter, const struct callees *callees,
		     const struct active_range *range)
{
	uint64_t start = location__address(range->start), address = start;
	struct instruction_count *items, *last = NULL;
	bool fits;

	counter->visited.count = 0;
	while (address - start < range->size) {
		last = count_at(counter, address);
		if (!last || vector__push(&counter->visited, last - counter->counts->items.items))
			return -ENOMEM;
		if (!last->instruction.length)
			break;
		address += last->instruction.length;
	}
	/* The code may have been replaced since. Then its instructions are left with no line. */
	fits = last && address - start == range->size &&
	       (!range->branch_length || range->branch_length == last->instruction.length);
	counter->counts->is_partial |= !fits || is_stub(range->target.symbol);
	if (!fits)
		return 0;
	items = counter->counts->items.items;
	vector__for_each(position, &counter->visited)
		items[*position].executions += range->count;
	if (range->branch_length) {
		last->taken += range->count;
		last->stub_insns += range->count * callees__stub_insns(callees, range->target);
	}
	return 0;
}

static int add_activity(struct counter *counter, const struct callees *callees,
			const struct function_activity *activity)
{
	vector__for_each(range, &activity->ranges) {
		int err = add_range(counter, callees, range);

		if (err)
			return err;
	}
	vector__for_each(place, &activity->places) {
		struct instruction_count *count;

		if ((*place)->callee)
			continue;
		count = count_at(counter, location__address((*place)->at));
		if (!count)
			return -ENOMEM;
		count->period += (*place)->period;
	}
	return 0;
}

int instruction_counts__compute(struct instruction_counts *counts, const struct callees *callees,
				const struct symbol *function)
{
	struct counter counter = { .counts = counts };
	size_t kept = 0;
	int err;

	counts->items.count = 0;
	counts->is_partial = false;
	instruction_reader__init(&counter.reader, function);
	err = add_activity(&counter, callees, activity__of(callees->activity, function));
	vector__free(&counter.visited);
	vector__for_each(count, &counts->items)
		if (count->executions || count->period)
			counts->items.items[kept++] = *count;
	counts->items.count = kept;
	return err;
}

void instruction_counts__free(struct instruction_counts *counts)
{
	vector__free(&counts->items);
}
