// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/executed.h"

#include <errno.h>
#include <string.h>

static bool is_same_range(const struct executed_range *a, const struct executed_range *b)
{
	return a->start.offset == b->start.offset && a->size == b->size && a->insns == b->insns &&
	       a->flags == b->flags && a->branch_length == b->branch_length &&
	       a->target.symbol == b->target.symbol && a->target.offset == b->target.offset;
}

int executed__add(struct executed *executed, const struct straight_code *code,
		  const struct branch *branch, uint64_t count)
{
	struct executed_range range = { .start = code->start,
					.size = code->size,
					.insns = code->insns };
	struct executed_range *known;
	uintptr_t symbol = (uintptr_t)code->start.symbol;
	uint64_t digest;

	if (!code->size || !symbol || !count)
		return 0;
	if (branch->length) {
		range.flags = branch->flags & ~BRANCH_IN_TX;
		range.branch_length = branch->length;
		range.target = branch->target;
	}
	digest = hash__mix(hash__mix(range.start.offset, range.size),
			   hash__mix((uintptr_t)range.target.symbol, range.target.offset));
	while ((known = hash__find(&executed->by_content, symbol, digest)) &&
	       !is_same_range(known, &range))
		digest++;
	if (!known) {
		known = hash__find_or_add(&executed->by_content, symbol, digest, &executed->memory,
					  sizeof(*known));
		if (!known || vector__push(&executed->ranges, known))
			return -ENOMEM;
		*known = range;
	}
	known->count += count;
	return 0;
}

static int compare_locations(struct location a, struct location b)
{
	int order;

	if (!a.symbol || !b.symbol)
		return three_way(!!a.symbol, !!b.symbol);
	order = a.symbol->dso == b.symbol->dso ?
			0 :
			strcmp(a.symbol->dso->long_name, b.symbol->dso->long_name);
	return order ?: three_way(location__address(a), location__address(b));
}

static int compare_ranges(const void *first, const void *second)
{
	const struct executed_range *a = *(struct executed_range *const *)first;
	const struct executed_range *b = *(struct executed_range *const *)second;
	int order = compare_locations(a->start, b->start) ?: three_way(a->size, b->size);

	if (order)
		return order;
	order = compare_locations(a->target, b->target) ?: three_way(a->flags, b->flags);
	return order ?: three_way(a->count, b->count);
}

void executed__sort(struct executed *executed)
{
	vector__sort(&executed->ranges, compare_ranges);
}

void executed__free(struct executed *executed)
{
	vector__free(&executed->ranges);
	hash__free(&executed->by_content);
	arena__free(&executed->memory);
}
