// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports that show the call tree. */
#include "report/draw/flamegraph.h"
#include "report/draw/pprof.h"
#include "report/draw/tree.h"
#include "report/reports.h"

static const struct call_graph_limits tree_limits = { .percent = 1, .depth = 64 };
static const struct call_graph_limits picture_limits = { .percent = 0.01,
							 .depth = 256,
							 .frames = 20000,
							 .by_name = true };
static const struct call_graph_limits folded_limits = { .depth = 1024, .by_name = true };

static struct call_graph_limits choose_limits(const struct report_options *options,
					      struct call_graph_limits limits)
{
	if (options->percent_limit != REPORT_DEFAULT)
		limits.percent = options->percent_limit;
	if (options->depth != REPORT_DEFAULT)
		limits.depth = options->depth;
	return limits;
}

/* Free the graph even after a failure. */
static int load_graph(const struct report_options *options, struct question *question,
		      struct call_graph *graph, struct call_graph_limits limits)
{
	int err;

	*graph = (struct call_graph){};
	err = report__enter_totals(question, &options->scope) ?:
		      call_graph__load(graph, question, options->subject, limits);
	return err ?: report__note_rest(options, question->database, &graph->subject);
}

static int print_tree(struct report *report, const struct call_graph *graph)
{
	int err;

	if (graph->subject.count)
		report__introduce(report, &graph->subject);
	err = tree__print(report->out, report->options->format, &report->question, graph,
			  report->options->scope.inverted_depth);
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
	return report__explain_time(report, &graph->subject);
}

int report__tree(struct report *report)
{
	struct call_graph graph;
	int err = load_graph(report->options, &report->question, &graph,
			     choose_limits(report->options, tree_limits));

	if (!err && graph.frames.count)
		err = print_tree(report, &graph);
	call_graph__free(&graph);
	return err;
}

static void note_limits(const struct question *question, const struct call_graph *graph)
{
	if (graph->too_deep)
		notice("calls more than %lld deep count as their callers' own; see --depth",
		       (long long)graph->limits.depth);
	if (question__lacks_call_chains(question))
		notice("the samples have no call chains, so the graph is flat; record with -g");
}

static int print_flamegraph(struct report *report, const struct call_graph *graph,
			    const struct call_graph *before)
{
	struct flamegraph flame = { &report->question, graph, before,
				    report->options->scope.inverted_depth };

	note_limits(&report->question, graph);
	if (report->options->folded)
		return flamegraph__print_folded(report->out, &flame);
	flamegraph__print_svg(report->out, &flame);
	return 0;
}

/* The picture is of the other database. All frames of this one are read, however small. */
static int print_flamegraph_diff(struct report *report, struct call_graph_limits limits)
{
	const struct report_options *options = report->options;
	struct call_graph_limits all = { .depth = limits.depth, .by_name = true };
	struct call_graph before = {}, after = {};
	struct question question;
	struct database other;
	int err = report__open_other(report, options->other, &other, &question);

	if (!err)
		err = load_graph(options, &report->question, &before,
				 options->folded ? limits : all);
	if (!err) {
		question.wanted_metric = report->question.metric->name;
		err = load_graph(options, &question, &after, limits);
	}
	if (!err)
		err = call_graph__match(&before, &after) ?:
							   print_flamegraph(report, &after, &before);
	call_graph__free(&before);
	call_graph__free(&after);
	database__close(&other);
	return err;
}

int report__flamegraph(struct report *report)
{
	const struct report_options *options = report->options;
	struct call_graph_limits limits = choose_limits(options, options->folded ? folded_limits :
										   picture_limits);
	struct call_graph graph;
	int err;

	if (options->other)
		return print_flamegraph_diff(report, limits);
	err = load_graph(options, &report->question, &graph, limits);
	if (!err && graph.frames.count)
		err = print_flamegraph(report, &graph, NULL);
	call_graph__free(&graph);
	return err;
}

int report__pprof(struct report *report)
{
	struct call_graph graph;
	int err = load_graph(report->options, &report->question, &graph,
			     choose_limits(report->options, folded_limits));

	if (!err && graph.frames.count) {
		note_limits(&report->question, &graph);
		err = pprof__print(report->out, &report->question, &graph);
	}
	call_graph__free(&graph);
	return err;
}
