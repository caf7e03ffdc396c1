// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Ranges overlap, and need not agree on where instructions start: glibc jumps over
 * a lock prefix. So each range is followed from its own start, and a table by
 * address sees to it that no instruction is decoded twice.
 */
#include "source/instruction_counts.h"

#include <errno.h>

struct counter {
	struct instruction_counts *counts;
	const struct symbol *function;
	struct hash positions; /* in counts->items, plus one, by address */
	VECTOR(size_t) visited; /* the positions of the instructions of one range */
};

/* The pointer is valid until the next call. NULL when out of memory. */
static struct instruction_count *count_at(struct counter *counter, uint64_t address)
{
	struct instruction_counts *counts = counter->counts;
	size_t position = (uintptr_t)hash__find(&counter->positions, address, 0);
	struct instruction_count count = { .address = address };

	if (position)
		return &counts->items.items[position - 1];
	count.instruction = instruction__at(counter->function, address);
	if (vector__push(&counts->items, count) ||
	    hash__put(&counter->positions, address, 0, (void *)counts->items.count))
		return NULL;
	return vector__last(&counts->items);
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

static int compare_addresses(const void *left, const void *right)
{
	const struct instruction_count *a = left, *b = right;

	return three_way(a->address, b->address);
}

int instruction_counts__compute(struct instruction_counts *counts, const struct callees *callees,
				const struct symbol *function)
{
	struct counter counter = { .counts = counts, .function = function };
	size_t kept = 0;
	int err;

	counts->items.count = 0;
	counts->is_partial = false;
	err = add_activity(&counter, callees, activity__of(callees->activity, function));
	hash__free(&counter.positions);
	vector__free(&counter.visited);
	vector__for_each(count, &counts->items)
		if (count->executions || count->period)
			counts->items.items[kept++] = *count;
	counts->items.count = kept;
	vector__sort(&counts->items, compare_addresses);
	return err;
}

void instruction_counts__free(struct instruction_counts *counts)
{
	vector__free(&counts->items);
}
