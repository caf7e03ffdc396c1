// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/annotation.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/draw/quantity.h"
#include "report/draw/terminal.h"

#define TAB_WIDTH 8
#define TAKEN_WIDTH 11
#define LINE_WIDTH 5
#define ADDRESS_WIDTH 8

enum { PLACE, POSITION, EXECUTIONS, COST, INLINED_COST, TAKEN, TEXT };

int annotation__open(struct annotation *annotation, FILE *out, enum listing_format format,
		     const struct question *question, bool is_source, int64_t whole)
{
	struct column *columns = annotation->columns;

	*annotation = (struct annotation){ out, .is_source = is_source,
					   .is_sampled = question__is_sampled(question),
					   .whole = whole, .is_first = true };
	annotation->width = max((int)strlen(quantity__count(whole, "%s", "%s").text),
				(int)strlen("executions"));
	snprintf(annotation->inlined_name, sizeof(annotation->inlined_name), "inlined_%s",
		 question->metric->name);
	columns[PLACE].name = is_source ? "file" : "function";
	columns[POSITION].name = is_source ? "line" : "address";
	columns[EXECUTIONS].name = "executions";
	columns[COST].name = question->metric->name;
	columns[INLINED_COST].name = annotation->inlined_name;
	columns[TAKEN].name = "taken";
	columns[TEXT].name = "text";
	return format == LISTING_TABLE ? 0 :
					 listing__open(&annotation->listing, out, format, columns,
						       ANNOTATION_COLUMNS);
}

/* Samples count no executions and no branches. An instruction's executions are its cost. */
static void print_margin(const struct annotation *annotation, const char *share, const char *cost,
			 const char *inlined, const char *executions, const char *taken,
			 const char *position)
{
	FILE *out = annotation->out;
	int width = annotation->width;

	fprintf(out, "%7s  %*s  ", share, width, cost);
	if (annotation->is_source)
		fprintf(out, "%*s  ", width, inlined);
	if (annotation->is_source && !annotation->is_sampled)
		fprintf(out, "%*s  ", width, executions);
	if (!annotation->is_sampled && strlen(taken) > TAKEN_WIDTH)
		fprintf(out, "%.*s..  ", TAKEN_WIDTH - 2, taken);
	else if (!annotation->is_sampled)
		fprintf(out, "%-*s  ", TAKEN_WIDTH, taken);
	fprintf(out, "%*s", annotation->is_source ? LINE_WIDTH : ADDRESS_WIDTH, position);
}

void annotation__add_heading(struct annotation *annotation, const char *heading)
{
	bool coloured = terminal__has_colour(annotation->out);

	if (annotation->listing)
		return;
	fprintf(annotation->out, "%s%s", annotation->is_first ? "" : "\n",
		coloured ? COLOUR_BOLD : "");
	annotation->is_first = false;
	text__print(annotation->out, heading);
	fputc('\n', annotation->out);
	print_margin(annotation, "share", annotation->columns[COST].name, "inlined", "executions",
		     "taken", annotation->columns[POSITION].name);
	fprintf(annotation->out, "%s\n", coloured ? COLOUR_RESET : "");
}

void annotation__add_gap(struct annotation *annotation)
{
	if (annotation->listing)
		return;
	print_margin(annotation, "", "", "", "", "", "..");
	fputc('\n', annotation->out);
}

static struct quantity count_text(struct value value)
{
	return value.type == VALUE_INTEGER ? quantity__count(value.integer, "%s", "%s") :
					     (struct quantity){};
}

/* Changes @text. */
static void print_without_tabs(FILE *out, char *text)
{
	for (size_t column = 0; text;) {
		const char *part = strsep(&text, "\t");

		text__print(out, part);
		column += terminal__text_width(part);
		if (text)
			column += fprintf(out, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
	}
}

static void print_line(const struct annotation *annotation, const struct annotated *line,
		       char *text)
{
	static const struct column percent = { .style = COLUMN_PERCENT };
	double cost =
		(line->cost.type == VALUE_INTEGER ? (double)line->cost.integer : 0) +
		(line->inlined_cost.type == VALUE_INTEGER ? (double)line->inlined_cost.integer : 0);
	struct value share = { VALUE_REAL, .real = 100 * cost / (double)max(annotation->whole, 1) };
	const char *colour = terminal__has_colour(annotation->out) ?
				     column__colour(&percent, share) :
				     NULL;
	char share_text[32] = "", position[32] = "";

	if (cost > 0)
		snprintf(share_text, sizeof(share_text), "%.2f%%", share.real);
	if (line->position.type == VALUE_INTEGER)
		snprintf(position, sizeof(position), "%lld", (long long)line->position.integer);
	fputs(colour ?: "", annotation->out);
	print_margin(annotation, share_text, count_text(line->cost).text,
		     count_text(line->inlined_cost).text, count_text(line->executions).text,
		     line->taken.type == VALUE_TEXT ? line->taken.text : "",
		     line->position.type == VALUE_TEXT ? line->position.text : position);
	fputs(*text ? "  " : "", annotation->out);
	print_without_tabs(annotation->out, text);
	fprintf(annotation->out, "%s\n", colour ? COLOUR_RESET : "");
}

int annotation__add(struct annotation *annotation, const struct annotated *line)
{
	char *text = strndup(line->text, line->text_size);
	struct value row[ANNOTATION_COLUMNS] = { value__text(line->place), line->position,
						 line->executions,	   line->cost,
						 line->inlined_cost,	   line->taken,
						 value__text(text) };
	int err = text ? 0 : -ENOMEM;

	if (text && annotation->listing)
		err = listing__add(annotation->listing, row);
	else if (text)
		print_line(annotation, line, text);
	free(text);
	return err;
}

void annotation__close(struct annotation *annotation)
{
	listing__close(annotation->listing);
}
