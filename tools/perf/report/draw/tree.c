// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/tree.h"

#include "report/draw/terminal.h"

#define WIDEST_INDENT 128

enum { DEPTH, TOTAL_PCT, SELF_PCT, TOTAL, CALLS, FUNCTION, DSO, SOURCE, COLUMNS };

struct tree {
	struct listing *listing;
	int64_t whole; /* the cost that is 100% */
	int64_t top_depth; /* 1 if the root is the whole trace, which gets no row */
	int step, widest_indent; /* in spaces: for each level, and at most */
	int skipped; /* leading columns left out: 1 in a table, which indents to show the depth */
	bool counts_calls;
	bool is_inverted; /* then each total is already the own cost of the function at the top */
};

static struct value percent(int64_t part, int64_t whole)
{
	double hundredths = whole ? 10000.0 * (double)min(part, whole) / (double)whole : 0;

	return (struct value){ VALUE_REAL, .real = (double)(int64_t)(hundredths + 0.5) / 100 };
}

/* Past the room for indentation, the depth is written out. */
static char *tree__label(const struct tree *tree, int64_t depth, const char *name)
{
	if (!tree->skipped)
		return sqlite3_mprintf("%s", name);
	if (depth * tree->step <= tree->widest_indent)
		return sqlite3_mprintf("%*s%s", (int)depth * tree->step, "", name);
	return sqlite3_mprintf("%*lld %s", tree->widest_indent, (long long)depth, name);
}

static int tree__add(struct tree *tree, const struct frame *frame)
{
	const struct function *function = frame->function;
	int64_t depth = frame->depth - tree->top_depth;
	char *label = tree__label(tree, depth, function->name);
	struct value row[COLUMNS] = {
		[DEPTH] = value__integer(depth),
		[TOTAL_PCT] = percent(frame->total, tree->whole),
		[SELF_PCT] = tree->is_inverted ? value__text(NULL) :
						 percent(frame->self, tree->whole),
		[TOTAL] = value__integer(frame->total),
		[CALLS] = tree->counts_calls ? value__integer(frame->calls) : value__text(NULL),
		[FUNCTION] = value__text(label),
		[DSO] = value__text(function->dso),
		[SOURCE] = value__text(function->source[0] ? function->source : NULL),
	};
	int err = label ? listing__add(tree->listing, row + tree->skipped) : -ENOMEM;

	sqlite3_free(label);
	return err;
}

int tree__print(FILE *out, enum listing_format format, const struct question *question,
		const struct call_graph *graph, bool is_inverted)
{
	struct tree tree = {
		.whole = graph->frames.items[0]->total,
		.top_depth = !graph->subject.count,
		.step = 2,
		.widest_indent = (int)min(terminal__width(out) / 5, WIDEST_INDENT),
		.skipped = format == LISTING_TABLE,
		.counts_calls = !question__is_sampled(question),
		.is_inverted = is_inverted,
	};
	char total[32];
	struct column columns[COLUMNS] = {
		{ .name = "depth" }, { .name = "total_pct" }, { .name = "self_pct" },
		{ .name = total },   { .name = "calls" },     { .name = "function" },
		{ .name = "dso" },   { .name = "source" },
	};
	int err;

	snprintf(total, sizeof(total), "total_%s", question->metric->name);
	for (size_t i = 0; i < COLUMNS; i++)
		column__style_by_name(&columns[i]);
	columns[SELF_PCT].expendable = columns[TOTAL].expendable;
	vector__for_each(frame, &graph->frames)
		if ((*frame)->depth * 2 > tree.widest_indent)
			tree.step = 1;

	err = listing__open(&tree.listing, out, format, columns + tree.skipped,
			    COLUMNS - tree.skipped);
	for (size_t i = tree.top_depth; !err && i < graph->frames.count; i++)
		err = tree__add(&tree, graph->frames.items[i]);
	listing__close(tree.listing);
	return err;
}
