/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Source lines or instructions, each with its counts. A table has the counts in a margin, and cuts
 * no text. CSV and JSON have a row for each.
 */
#pragma once

#include "report/ask/question.h"
#include "report/draw/listing.h"

#define ANNOTATION_COLUMNS 7

/* A line of source, or an instruction. The counts are NULL where nothing ran. */
struct annotated {
	const char *place; /* its file, or its function; NULL if it has none */
	struct value position; /* its line, or its address as text */
	struct value executions, cost, inlined_cost, taken;
	const char *text;
	size_t text_size;
};

struct annotation {
	FILE *out;
	struct listing *listing; /* NULL for a table */
	struct column columns[ANNOTATION_COLUMNS];
	char inlined_name[32];
	bool is_source, is_sampled;
	int64_t whole; /* the cost that is 100% */
	int width; /* of a count, in a table */
	bool is_first; /* nothing has been printed yet */
};

/* @whole is the cost of all that will be shown. Close it even after a failure. */
int annotation__open(struct annotation *annotation, FILE *out, enum listing_format format,
		     const struct question *question, bool is_source, int64_t whole);
/* In a table, these two start a file or a function, and mark that lines are left out. */
void annotation__add_heading(struct annotation *annotation, const char *heading);
void annotation__add_gap(struct annotation *annotation);
int annotation__add(struct annotation *annotation, const struct annotated *line);
void annotation__close(struct annotation *annotation);
