/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a raw record into a struct record. */
#pragma once

#include "data/read/catalog.h"
#include "data/read/sample_parser.h"

struct parser {
	const struct catalog *catalog;
	/*
	 * Not 0 if the last record parsed has too large a size: this many bytes at its end are
	 * really the records that follow it.
	 */
	size_t swallowed_size;
	struct sample_parser samples;
};

void parser__init(struct parser *parser, const struct catalog *catalog);
/*
 * Returns 1, 0 for a type that perf-db does not use, or -EBADMSG. @record points into @raw's body
 * and into the parser.
 */
int parser__parse(struct parser *parser, const struct raw_record *raw, struct record *record);
