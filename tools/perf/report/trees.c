// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports that show the call tree. */
#include "report/draw/flamegraph.h"
#include "report/draw/tree.h"
#include "report/reports.h"

static const struct call_graph_limits tree_limits = { .percent = 1, .depth = 64 };
static const struct call_graph_limits picture_limits = { .percent = 0.01,
							 .depth = 256,
							 .frames = 20000,
							 .by_name = true };
static const struct call_graph_limits folded_limits = { .depth = 1024, .by_name = true };

/* The report's options override @limits. Free the graph even after a failure. */
static int load_graph(struct report *report, struct call_graph *graph,
		      struct call_graph_limits limits)
{
	const struct report_options *options = report->options;
	int err = question__choose_metric(&report->question);

	*graph = (struct call_graph){};
	if (options->percent_limit != REPORT_DEFAULT)
		limits.percent = options->percent_limit;
	if (options->depth != REPORT_DEFAULT)
		limits.depth = options->depth;
	return err ?: call_graph__load(graph, &report->question, options->subject, limits);
}

static int print_tree(struct report *report, const struct call_graph *graph)
{
	int err;

	if (graph->subject.count)
		report__introduce(report, &graph->subject);
	err = tree__print(report->out, report->options->format, &report->question, graph);
	if (err)
		return err;
	if (graph->too_small && graph->limits.percent > 0)
		report__say(report, "Calls under %g%% are left out; see --percent-limit.",
			    graph->limits.percent);
	if (graph->too_deep)
		report__say(report, "Calls more than %lld deep are left out; see --depth.",
			    (long long)graph->limits.depth);
	if (question__lacks_call_chains(&report->question))
		report__say(report, "The samples have no call chains; record with -g for a tree.");
	return 0;
}

int report__tree(struct report *report)
{
	struct call_graph graph;
	int err = load_graph(report, &graph, tree_limits);

	if (!err && graph.frames.count)
		err = print_tree(report, &graph);
	call_graph__free(&graph);
	return err;
}

static int print_flamegraph(struct report *report, const struct call_graph *graph)
{
	if (graph->too_deep)
		notice("calls more than %lld deep count as their callers' own; see --depth",
		       (long long)graph->limits.depth);
	if (question__lacks_call_chains(&report->question))
		notice("the samples have no call chains, so the graph is flat; record with -g");
	if (report->options->folded)
		return flamegraph__print_folded(report->out, graph);
	flamegraph__print_svg(report->out, &report->question, graph);
	return 0;
}

int report__flamegraph(struct report *report)
{
	struct call_graph graph;
	int err = load_graph(report, &graph,
			     report->options->folded ? folded_limits : picture_limits);

	if (!err && graph.frames.count)
		err = print_flamegraph(report, &graph);
	call_graph__free(&graph);
	return err;
}
