// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/ask/call_graph.h"
#include "report/draw/terminal.h"

#define USUAL_PERCENT 1
#define USUAL_DEPTH 64
#define WIDEST_INDENT 128

enum { DEPTH, TOTAL_PCT, SELF_PCT, TOTAL, CALLS, FUNCTION, DSO, SOURCE, COLUMNS };

struct tree {
	struct listing *listing;
	int64_t whole, top_depth;
	int step, widest_indent;
	int skipped; /* a table shows depth by indenting, and has no column for it */
	bool counts_calls;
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
		[SELF_PCT] = percent(frame->self, tree->whole),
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

static int print_tree(struct report *report, const struct call_graph *graph)
{
	struct tree tree = {
		.whole = graph->frames.items[0]->total,
		.top_depth = !graph->subject.count,
		.step = 2,
		.widest_indent = (int)min(terminal__width(report->out) / 5, WIDEST_INDENT),
		.skipped = report->options->format == LISTING_TABLE,
		.counts_calls = !report__is_sampled(report),
	};
	char total[32];
	struct column columns[COLUMNS] = {
		{ .name = "depth" }, { .name = "total_pct" }, { .name = "self_pct" },
		{ .name = total },   { .name = "calls" },     { .name = "function" },
		{ .name = "dso" },   { .name = "source" },
	};
	int err;

	snprintf(total, sizeof(total), "total_%s", report->metric);
	for (size_t i = 0; i < COLUMNS; i++)
		report__describe_column(&columns[i]);
	columns[SELF_PCT].expendable = columns[TOTAL].expendable;
	vector__for_each(frame, &graph->frames)
		if ((*frame)->depth * 2 > tree.widest_indent)
			tree.step = 1;

	err = listing__open(&tree.listing, report->out, report->options->format,
			    columns + tree.skipped, COLUMNS - tree.skipped);
	for (size_t i = tree.top_depth; !err && i < graph->frames.count; i++)
		err = tree__add(&tree, graph->frames.items[i]);
	listing__close(tree.listing);
	return err;
}

int report__tree(struct report *report)
{
	struct call_graph_limits usual = { .percent = USUAL_PERCENT, .depth = USUAL_DEPTH };
	struct call_graph graph;
	int err = call_graph__load(&graph, report, usual);

	if (!err && graph.frames.count) {
		if (graph.subject.count)
			subject__introduce(&graph.subject, report);
		err = print_tree(report, &graph);
	}
	if (!err && graph.too_small && graph.limits.percent > 0)
		report__say(report, "Calls under %g%% are left out; see --percent-limit.",
			    graph.limits.percent);
	if (!err && graph.too_deep)
		report__say(report, "Calls more than %lld deep are left out; see --depth.",
			    (long long)graph.limits.depth);
	if (!err && report__is_sampled(report) &&
	    !database__has_rows(report->database, "call_edges"))
		report__say(report, "The samples have no call chains; record with -g for a tree.");
	call_graph__free(&graph);
	return err;
}
