/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table inline_call_paths: a path's cost by the inlined copy that made its calls. */
#pragma once

#include "calls/call_sites.h"
#include "export/exporter.h"
#include "source/function_lines.h"

struct copy_cost {
	uint32_t copy;
	uint64_t calls;
	struct cost cost;
};

struct inline_path_rows {
	const struct totals *totals;
	struct hash first_callees; /* the first path of a list, by the function of its parent */
	struct call_path **next_callees; /* the rest of those lists, by id - 1 */
	VECTOR(struct copy_cost) costs; /* scratch */
};

/* Free @rows even after a failure. */
int inline_path_rows__init(struct inline_path_rows *rows, const struct call_tree *tree,
			   const struct totals *totals);
/* For the paths that @function calls. Its copies have the ids after @inlines_before. */
void inline_path_rows__send(struct inline_path_rows *rows, struct exporter *exporter,
			    const struct symbol *function, const struct function_lines *lines,
			    int64_t inlines_before);
void inline_path_rows__free(struct inline_path_rows *rows);
