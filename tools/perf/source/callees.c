// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/callees.h"

#include <errno.h>
#include <string.h>

#include "source/instruction.h"

#define PLT_SUFFIX "@plt"

static int find_resolvers(struct callees *callees)
{
	vector__for_each(stub, &callees->activity->order) {
		if ((*stub)->kind != SYMBOL_PLT_HEADER)
			continue;
		vector__for_each(range, &activity__of(callees->activity, *stub)->ranges)
			if (range->target.symbol &&
			    hash__put(&callees->resolvers, (uintptr_t)range->target.symbol, 0,
				      *stub))
				return -ENOMEM;
	}
	return 0;
}

int callees__init(struct callees *callees, const struct activity *activity,
		  const struct totals *totals)
{
	*callees = (struct callees){ .activity = activity };
	vector__for_each(total, &totals->functions) {
		struct symbol *function = (*total)->function;

		if (!function)
			continue;
		if (hash__put(&callees->functions, (uintptr_t)function, 0, function) ||
		    hash__put(&callees->by_name,
			      hash__bytes(function->name, strlen(function->name)), 0, function))
			return -ENOMEM;
	}
	return find_resolvers(callees);
}

void callees__free(struct callees *callees)
{
	hash__free(&callees->functions);
	hash__free(&callees->resolvers);
	hash__free(&callees->by_name);
}

static struct symbol *with_totals(const struct callees *callees, const struct symbol *symbol)
{
	return symbol ? hash__find(&callees->functions, (uintptr_t)symbol->function, 0) : NULL;
}

struct symbol *callees__find(const struct callees *callees, struct symbol *symbol)
{
	struct symbol *found = with_totals(callees, symbol);

	if (found || !symbol || symbol->kind != SYMBOL_PLT)
		return found;
	vector__for_each(range, &activity__of(callees->activity, symbol)->ranges) {
		found = range->flags ? with_totals(callees, range->target.symbol) : NULL;
		if (found)
			return found;
	}
	/* An entry that was used only once went through the lazy resolver. */
	return hash__find(&callees->by_name,
			  hash__bytes(symbol->name, strlen(symbol->name) - strlen(PLT_SUFFIX)), 0);
}

bool callees__is_borrowed_code(const struct callees *callees, const struct symbol *function)
{
	return function->kind == SYMBOL_FUNCTION && !with_totals(callees, function) &&
	       !hash__find(&callees->resolvers, (uintptr_t)function, 0) &&
	       symbol__source_line(function).file;
}

static uint32_t count_instructions(const struct active_range *range)
{
	struct instruction_reader reader;
	uint32_t count = 0;

	instruction_reader__init(&reader, range->start.symbol);
	for (uint32_t done = 0, length = 1; length && done < range->size; done += length, count++)
		length = instruction_reader__at(&reader, location__address(range->start) + done)
				 .length;
	return count;
}

uint32_t callees__stub_insns(const struct callees *callees, struct location target)
{
	if (!target.symbol || target.symbol->kind != SYMBOL_PLT ||
	    with_totals(callees, target.symbol))
		return 0;
	vector__for_each(range, &activity__of(callees->activity, target.symbol)->ranges)
		if (range->start.offset == target.offset && range->flags)
			return count_instructions(range);
	return 0;
}
