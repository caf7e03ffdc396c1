// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each frame is a nested <svg>, placed in percent. So the picture fills any window,
 * labels are clipped by their frames, and nothing needs the script but zoom and search.
 * Names appear only as character data.
 */
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "report/ask/call_graph.h"
#include "report/draw/quote.h"

#define ROW_HEIGHT 17
#define HEADER_HEIGHT 40
#define FOOTER_HEIGHT 56
#define NATURAL_WIDTH 1200
#define LABELLED_PERCENT 1.5

extern const char flamegraph__script[];
__asm__(".pushsection .rodata\n"
	"flamegraph__script:\n"
	".incbin \"report/draw/flamegraph.js\"\n"
	".byte 0\n"
	".popsection\n");

static const char style[] = "text { font: 12px sans-serif; fill: #111 }\n"
			    "#heading { font-size: 16px; text-anchor: middle }\n"
			    "#frames svg { cursor: pointer }\n"
			    "#frames rect { stroke: #fff; stroke-width: .5 }\n"
			    "#frames svg:hover rect { stroke: #000; stroke-width: 2 }\n"
			    "#frames .narrow text, #frames .hidden { display: none }\n"
			    "#frames .ancestor { opacity: .55 }\n"
			    "#frames .match rect { fill: #6cb8ff }\n";

/* A function keeps its colour from graph to graph; the kernel's are green. */
static void print_colour(FILE *out, const struct function *function)
{
	uint64_t bits = hash__mix(hash__bytes(function->name, strlen(function->name)), 0);
	int base = strncmp(function->dso, "[kernel", strlen("[kernel")) != 0 ? 8 : 85;

	fprintf(out, "hsl(%d,85%%,%d%%)", base + (int)(bits % 44), 62 + (int)((bits >> 8) % 12));
}

static void print_frame(struct report *report, const struct frame *frame, int64_t whole,
			int64_t deepest)
{
	const struct function *function = frame->function;
	double scale = 100.0 / (double)(whole ?: 1), share = (double)frame->total * scale;
	FILE *out = report->out;

	fprintf(out,
		"<svg x=\"%.4f%%\" y=\"%" PRId64 "\" width=\"%.4f%%\" height=\"%d\""
		" data-start=\"%" PRId64 "\" data-cost=\"%" PRId64 "\"%s><title>",
		(double)frame->start * scale, (deepest - frame->depth) * ROW_HEIGHT, share,
		ROW_HEIGHT, frame->start, frame->total,
		share < LABELLED_PERCENT ? " class=\"narrow\"" : "");
	quote__xml(out, function->name);
	fprintf(out, " (%s, %.2f%%", report__cost(report, frame->total).text, share);
	if (frame->calls)
		fputs(quantity__count(frame->calls, ", %s call", ", %s calls").text, out);
	fputs(function->dso[0] ? ") in " : ")", out);
	quote__xml(out, function->dso);
	fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"", out);
	print_colour(out, function);
	fputs("\"/><text x=\"3\" y=\"13\">", out);
	quote__xml(out, function->name);
	fputs("</text></svg>\n", out);
}

static int print_svg(struct report *report, const struct call_graph *graph)
{
	const struct frame *root = graph->frames.items[0];
	int64_t deepest = 0, bottom;
	FILE *out = report->out;

	vector__for_each(frame, &graph->frames)
		deepest = max(deepest, (*frame)->depth);
	bottom = HEADER_HEIGHT + (deepest + 1) * ROW_HEIGHT;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRId64 "\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"heading\" x=\"50%%\" y=\"24\">Flame graph of %s</text>\n"
		"<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n",
		NATURAL_WIDTH, bottom + FOOTER_HEIGHT, style, report__unit(report), HEADER_HEIGHT);
	vector__for_each(frame, &graph->frames)
		if ((*frame)->total || *frame == root)
			print_frame(report, *frame, root->total, deepest);
	fprintf(out,
		"</svg>\n"
		"<foreignObject id=\"controls\" x=\"1%%\" y=\"%" PRId64
		"\" width=\"98%%\" height=\"%d\"/>\n"
		"<script><![CDATA[\n%s]]></script>\n</svg>\n",
		bottom, FOOTER_HEIGHT, flamegraph__script);
	return 0;
}

static int print_folded(struct report *report, const struct call_graph *graph)
{
	const char **stack = calloc(graph->frames.count, sizeof(*stack));
	int err = stack ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < graph->frames.count; i++) {
		const struct frame *frame = graph->frames.items[i];

		stack[frame->depth] = frame->function->name;
		if (!frame->unshown)
			continue;
		/* The whole trace is no function, and is named only for what is under none. */
		for (int64_t j = frame->depth && !graph->subject.count; j <= frame->depth; j++) {
			text__print_field(report->out, stack[j], ';');
			fputc(j < frame->depth ? ';' : ' ', report->out);
		}
		fprintf(report->out, "%" PRId64 "\n", frame->unshown);
		if (ferror(report->out) || interrupted())
			err = interrupted() ? -EINTR : -EIO;
	}
	free(stack);
	return err;
}

int report__flamegraph(struct report *report)
{
	static const struct call_graph_limits picture = { .percent = 0.01,
							  .depth = 256,
							  .frames = 20000,
							  .by_name = true },
					      folded = { .depth = 1024, .by_name = true };
	struct call_graph graph;
	int err = call_graph__load(&graph, report, report->options->folded ? folded : picture);

	if (!err && graph.frames.count)
		err = (report->options->folded ? print_folded : print_svg)(report, &graph);
	if (!err && graph.too_deep)
		notice("calls more than %" PRId64 " deep count as their callers' own; see --depth",
		       graph.limits.depth);
	if (!err && report__is_sampled(report) &&
	    !database__has_rows(report->database, "call_edges"))
		notice("the samples have no call chains, so the graph is flat; record with -g");
	call_graph__free(&graph);
	return err;
}
