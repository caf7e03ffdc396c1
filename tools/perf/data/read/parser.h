/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a raw record into a struct record. */
#pragma once

#include "data/read/catalog.h"

#define RECORD_WORDS_MAX ((RECORD_SIZE_MAX + 1) / sizeof(uint64_t))

/* Room for what a record cannot point to where it lies. */
struct parser {
	const struct catalog *catalog;
	size_t hidden_size; /* of other records, at the end of the last one parsed */
	size_t words_used;
	uint64_t words[RECORD_WORDS_MAX];
	struct counter_value counters[RECORD_WORDS_MAX];
};

/* Returns 1, 0 for a type that nobody needs, or -EBADMSG. */
int parser__parse(struct parser *parser, const struct raw_record *raw, struct record *record);

/* The part of that for samples. It leaves in @body what follows their fields. */
void parser__parse_sample(struct parser *parser, struct cursor *body, struct record *record);
