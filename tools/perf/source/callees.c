// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/callees.h"

#include <errno.h>
#include <string.h>

#define PLT_SUFFIX "@plt"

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
	return 0;
}

void callees__free(struct callees *callees)
{
	hash__free(&callees->functions);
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

uint32_t callees__stub_insns(const struct callees *callees, struct location target)
{
	if (!target.symbol || target.symbol->kind != SYMBOL_PLT ||
	    with_totals(callees, target.symbol))
		return 0;
	vector__for_each(range, &activity__of(callees->activity, target.symbol)->ranges)
		if (range->start.offset == target.offset && range->flags)
			return range->insns;
	return 0;
}
