// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each frame is a nested <svg>, placed in percent. So the picture fills any window,
 * labels are clipped by their frames, and only zoom and search need the script.
 * Names appear only as character data.
 */
#include "report/draw/flamegraph.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "report/draw/quantity.h"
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

/* Red for a frame that grew and blue for one that shrank; the deeper, the greater the change. */
static void print_change_colour(FILE *out, const struct frame *frame)
{
	double before = frame->match ? (double)frame->match->total : 0,
	       after = (double)frame->total;
	double change = before == after ? 0 : (after - before) / max(before, after);

	if (change == 0)
		fputs("hsl(0,0%,90%)", out);
	else
		fprintf(out, "hsl(%d,85%%,%.0f%%)", change > 0 ? 5 : 215, 90 - 30 * fabs(change));
}

static void print_change(FILE *out, const struct question *question, const struct frame *frame)
{
	int64_t before = frame->match ? frame->match->total : 0;

	if (before)
		fprintf(out, "; was %s, %+.2f%%", quantity__bare_cost(question, before).text,
			100.0 * (double)(frame->total - before) / (double)before);
	else
		fputs("; new", out);
}

static void print_frame(FILE *out, const struct flamegraph *flame, const struct frame *frame,
			int64_t whole, int64_t deepest)
{
	const struct question *question = flame->question;
	const struct function *function = frame->function;
	int64_t row = flame->inverted ? frame->depth : deepest - frame->depth;
	double scale = 100.0 / (double)(whole ?: 1), share = (double)frame->total * scale;

	fprintf(out,
		"<svg x=\"%.4f%%\" y=\"%" PRId64 "\" width=\"%.4f%%\" height=\"%d\""
		" data-start=\"%" PRId64 "\" data-cost=\"%" PRId64 "\"%s><title>",
		(double)frame->start * scale, row * ROW_HEIGHT, share, ROW_HEIGHT, frame->start,
		frame->total, share < LABELLED_PERCENT ? " class=\"narrow\"" : "");
	quote__xml(out, function->name);
	fprintf(out, " (%s, %.2f%%", quantity__cost(question, frame->total).text, share);
	if (frame->calls)
		fputs(quantity__count(frame->calls, ", %s call", ", %s calls").text, out);
	if (flame->before)
		print_change(out, question, frame);
	fputs(function->dso[0] ? ") in " : ")", out);
	quote__xml(out, function->dso);
	fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"", out);
	if (flame->before)
		print_change_colour(out, frame);
	else
		print_colour(out, function);
	fputs("\"/><text x=\"3\" y=\"13\">", out);
	quote__xml(out, function->name);
	fputs("</text></svg>\n", out);
}

void flamegraph__print_svg(FILE *out, const struct flamegraph *flame)
{
	const struct call_graph *graph = flame->graph;
	const struct frame *root = graph->frames.items[0];
	int64_t deepest = 0, bottom;

	vector__for_each(frame, &graph->frames)
		deepest = max(deepest, (*frame)->depth);
	bottom = HEADER_HEIGHT + (deepest + 1) * ROW_HEIGHT;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRId64 "\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"heading\" x=\"50%%\" y=\"24\">%s graph of %s%s</text>\n"
		"<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n",
		NATURAL_WIDTH, bottom + FOOTER_HEIGHT, style,
		flame->inverted ? "Inverted flame" : "Flame", flame->question->metric->unit,
		flame->before ? ": red grew, blue shrank" : "", HEADER_HEIGHT);
	vector__for_each(frame, &graph->frames)
		if ((*frame)->total || *frame == root)
			print_frame(out, flame, *frame, root->total, deepest);
	fprintf(out,
		"</svg>\n"
		"<foreignObject id=\"controls\" x=\"1%%\" y=\"%" PRId64
		"\" width=\"98%%\" height=\"%d\"/>\n"
		"<script><![CDATA[\n%s]]></script>\n</svg>\n",
		bottom, FOOTER_HEIGHT, flamegraph__script);
}

enum folded_lines {
	ONE_COST,
	BEFORE_AND_AFTER, /* of the graph after */
	ONLY_BEFORE, /* of the graph before: the stacks that are gone */
};

static int print_folded(FILE *out, const struct call_graph *graph, enum folded_lines lines)
{
	const char **stack = calloc(graph->frames.count, sizeof(*stack));
	int err = stack ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < graph->frames.count; i++) {
		const struct frame *frame = graph->frames.items[i];
		int64_t before = frame->match ? frame->match->unshown : 0;

		stack[frame->depth] = frame->function->name;
		if ((!frame->unshown && !before) || (lines == ONLY_BEFORE && frame->match))
			continue;
		/* Leave out the root "all", except on the line for its own cost. */
		for (int64_t j = frame->depth && !graph->subject.count; j <= frame->depth; j++) {
			text__print_field(out, stack[j], ';');
			fputc(j < frame->depth ? ';' : ' ', out);
		}
		if (lines == BEFORE_AND_AFTER)
			fprintf(out, "%" PRId64 " ", before);
		fprintf(out, "%" PRId64 "%s\n", frame->unshown, lines == ONLY_BEFORE ? " 0" : "");
		if (ferror(out) || interrupted())
			err = interrupted() ? -EINTR : -EIO;
	}
	free(stack);
	return err;
}

int flamegraph__print_folded(FILE *out, const struct flamegraph *flame)
{
	if (!flame->before)
		return print_folded(out, flame->graph, ONE_COST);
	return print_folded(out, flame->graph, BEFORE_AND_AFTER) ?:
		       print_folded(out, flame->before, ONLY_BEFORE);
}
