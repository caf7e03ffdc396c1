// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/inline_path_rows.h"

#define COPY_NOT_SEEN UINT32_MAX

int inline_path_rows__init(struct inline_path_rows *rows, const struct call_tree *tree,
			   const struct totals *totals)
{
	*rows = (struct inline_path_rows){ .totals = totals,
					   .next_callees = calloc(tree->paths.count,
								  sizeof(struct call_path *)) };
	if (!rows->next_callees || tree->lacks_sites)
		return -ENOMEM;
	for (size_t i = tree->paths.count; i-- > 1;) {
		struct call_path *path = tree->paths.items[i];
		uintptr_t caller = (uintptr_t)path->parent->symbol;

		if (cost__weight(&totals->paths[i]) < totals->least_kept_weight)
			continue;
		rows->next_callees[i] = hash__find(&rows->first_callees, caller, 0);
		if (hash__put(&rows->first_callees, caller, 0, path))
			return -ENOMEM;
	}
	return 0;
}

static int by_copy(const void *a, const void *b)
{
	return three_way(((const struct copy_cost *)a)->copy, ((const struct copy_cost *)b)->copy);
}

/* Leaves one cost for each copy, in their order. */
static int sum_by_copy(struct inline_path_rows *rows, const struct call_path *path,
		       const struct function_lines *lines)
{
	struct call_site first = call_sites__first(path, &rows->totals->paths[path->id - 1]);
	size_t kept = 0;

	rows->costs.count = 0;
	for (const struct call_site *site = &first; site; site = site->next) {
		struct copy_cost cost = { site->at.symbol ? 0 : COPY_NOT_SEEN, site->calls,
					  site->cost };

		if (!site->calls && !site->cost.branches && !cost__weight(&site->cost))
			continue;
		/* In a long chain of tail calls, the jump is another function's. */
		if (site->at.symbol && site->at.symbol->function == path->parent->symbol)
			cost.copy = function_lines__copy_at(lines, site->at);
		if (vector__push(&rows->costs, cost))
			return -ENOMEM;
	}
	vector__sort(&rows->costs, by_copy);
	vector__for_each(cost, &rows->costs) {
		struct copy_cost *sum = kept ? &rows->costs.items[kept - 1] : NULL;

		if (sum && sum->copy == cost->copy) {
			sum->calls += cost->calls;
			cost__add_to(&sum->cost, &cost->cost);
		} else {
			rows->costs.items[kept++] = *cost;
		}
	}
	rows->costs.count = kept;
	return 0;
}

/* Whether the sums say more than the function's rows in inline_calls do. */
static bool adds_to_inline_calls(const struct inline_path_rows *rows, const struct call_path *path,
				 const struct function_lines *lines)
{
	vector__for_each(sum, &rows->costs)
		if (sum->copy != COPY_NOT_SEEN &&
		    !function_lines__is_only_caller(lines, sum->copy, path->symbol))
			return true;
	return false;
}

void inline_path_rows__send(struct inline_path_rows *rows, struct exporter *exporter,
			    const struct symbol *function, const struct function_lines *lines,
			    int64_t inlines_before)
{
	for (const struct call_path *path =
		     hash__find(&rows->first_callees, (uintptr_t)function, 0);
	     path && !exporter->err; path = rows->next_callees[path->id - 1]) {
		rows__fail(exporter, sum_by_copy(rows, path, lines));
		if (!adds_to_inline_calls(rows, path, lines))
			continue;
		vector__for_each(sum, &rows->costs) {
			int64_t id = NEXT_ID(exporter, TABLE_INLINE_CALL_PATHS);
			int64_t inline_id = sum->copy ? inlines_before + sum->copy : 0;

			SEND_ROW(exporter, TABLE_INLINE_CALL_PATHS, INTEGER(id), INTEGER(path->id),
				 sum->copy == COPY_NOT_SEEN ? TEXT(NULL) : INTEGER(inline_id),
				 INTEGER(sum->calls), INTEGER(sum->cost.branches),
				 INTEGER(sum->cost.insns), INTEGER(sum->cost.time),
				 INTEGER(sum->cost.period));
		}
	}
}

void inline_path_rows__free(struct inline_path_rows *rows)
{
	hash__free(&rows->first_callees);
	free(rows->next_callees);
	vector__free(&rows->costs);
}
