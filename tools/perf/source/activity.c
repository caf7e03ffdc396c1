// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/activity.h"

#include <errno.h>

static struct function_activity *function_at(struct activity *activity, struct location at)
{
	struct symbol *symbol = at.symbol->function;
	struct function_activity *function = hash__find(&activity->functions, (uintptr_t)symbol, 0);

	if (function)
		return function;
	if (vector__push(&activity->order, symbol))
		return NULL;
	return hash__find_or_add(&activity->functions, (uintptr_t)symbol, 0, &activity->arena,
				 sizeof(*function));
}

int activity__add_range(struct activity *activity, const struct active_range *range)
{
	struct function_activity *function;

	if (!range->start.symbol || !range->count || !range->size)
		return 0;
	function = function_at(activity, range->start);
	return function ? vector__push(&function->ranges, *range) : -ENOMEM;
}

int activity__add_period(struct activity *activity, struct location at, struct symbol *callee,
			 uint64_t period)
{
	struct function_activity *function;
	struct sampled_place *place;

	if (!at.symbol)
		return 0;
	place = hash__find_or_add(&activity->places,
				  hash__mix((uintptr_t)at.symbol, (uintptr_t)callee), at.offset,
				  &activity->arena, sizeof(*place));
	if (!place)
		return -ENOMEM;
	place->period += period;
	if (place->at.symbol)
		return 0;
	place->at = at;
	place->callee = callee;
	place->sequence = activity->places.count;
	function = function_at(activity, at);
	return function ? vector__push(&function->places, place) : -ENOMEM;
}

static int compare_places(const void *left, const void *right)
{
	const struct sampled_place *a = *(struct sampled_place *const *)left;
	const struct sampled_place *b = *(struct sampled_place *const *)right;
	uint64_t first = location__address(a->at), second = location__address(b->at);

	return three_way(first, second) ?: three_way(a->sequence, b->sequence);
}

void activity__sort(struct activity *activity)
{
	hash__for_each(slot, &activity->functions)
		vector__sort(&((struct function_activity *)slot->value)->places, compare_places);
}

const struct function_activity *activity__of(const struct activity *activity,
					     const struct symbol *function)
{
	static const struct function_activity none;

	return hash__find(&activity->functions, (uintptr_t)function, 0) ?: &none;
}

void activity__free(struct activity *activity)
{
	hash__for_each(slot, &activity->functions) {
		struct function_activity *function = slot->value;

		vector__free(&function->ranges);
		vector__free(&function->places);
	}
	hash__free(&activity->functions);
	hash__free(&activity->places);
	vector__free(&activity->order);
	arena__free(&activity->arena);
	*activity = (struct activity){ 0 };
}
